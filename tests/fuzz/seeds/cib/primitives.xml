<cib validate-with="pacemaker-3.0" crm_feature_set="3.0.14" have-quorum="1" dc-uuid="1" execution-date="1700000000">
<configuration>
<crm_config><cluster_property_set id="options">
<nvpair id="o1" name="stonith-enabled" value="true"/>
<nvpair id="o2" name="placement-strategy" value="balanced"/>
<nvpair id="o3" name="node-health-strategy" value="progressive"/>
<nvpair id="o4" name="no-quorum-policy" value="stop"/>
<nvpair id="o5" name="symmetric-cluster" value="true"/>
</cluster_property_set></crm_config>
<nodes>
<node id="1" uname="n1"><utilization id="u1"><nvpair id="u1c" name="cpu" value="4"/></utilization></node>
<node id="2" uname="n2" type="member" score="5"><instance_attributes id="a2"><nvpair id="a2r" name="rack" value="1"/></instance_attributes></node>
<node id="3" uname="n3"/>
</nodes>
<resources>
<primitive id="fence" class="stonith" type="fence_dummy"/>
<template id="t" class="ocf" provider="pacemaker" type="Dummy"><meta_attributes id-ref="m"/></template>
<primitive id="a" template="t"><utilization id="ua"><nvpair id="uac" name="cpu" value="2"/></utilization></primitive>
<primitive id="b" class="ocf" provider="pacemaker" type="Dummy">
<meta_attributes id="m" score="1">
<nvpair id="m1" name="migration-threshold" value="2"/>
<nvpair id="m2" name="failure-timeout" value="60s"/>
<nvpair id="m3" name="allow-migrate" value="true"/>
<nvpair id-ref="d1"/>
</meta_attributes>
<operations><op id="bm" name="monitor" interval="10s" on-fail="restart"/></operations>
</primitive>
<group id="g">
<primitive id="g1" class="systemd" type="one"/>
<primitive id="g2" class="systemd" type="two"/>
</group>
</resources>
<constraints>
<rsc_location id="l1" rsc="a" node="n1" score="100" resource-discovery="always"/>
<rsc_location id="l2" rsc-pattern="^g(.)" node="n2" score="-INFINITY"/>
<rsc_location id="l3" rsc="b"><rule id="r" score-attribute="rack" boolean-op="or">
<expression id="e1" attribute="rack" operation="gte" value="1" type="integer" value-source="literal"/>
<date_expression id="e2" operation="in_range" start="2020-01-01"><duration id="e2d" years="9" months="1"/></date_expression>
<date_expression id="e3" operation="date_spec"><date_spec id="e3s" hours="9-16" weekdays="1-5"/></date_expression>
<date_expression id="e4" operation="gt" start="2021-W02-3 10:00:00 +01:00"/>
</rule></rsc_location>
<rsc_colocation id="c1" rsc="a" with-rsc="b" score="INFINITY" node-attribute="rack"/>
<rsc_colocation id="c2" rsc="g" with-rsc="a" score="-50" influence="false"/>
<rsc_colocation id="c3" score="10">
<resource_set id="s1" sequential="true"><resource_ref id="both"/><resource_ref id="g2"/></resource_set>
<resource_set id="s2" sequential="false" role="Started"><resource_ref id="fence"/></resource_set>
</rsc_colocation>
<rsc_order id="o" first="b" then="g" kind="Mandatory" first-action="start" symmetrical="true"/>
<rsc_ticket id="k" rsc="g" ticket="site" loss-policy="stop"/>
</constraints>
<tags><tag id="both"><obj_ref id="a"/><obj_ref id="b"/></tag></tags>
<rsc_defaults><meta_attributes id="d"><nvpair id="d1" name="resource-stickiness" value="10"/></meta_attributes></rsc_defaults>
<op_defaults><meta_attributes id="od"><nvpair id="od1" name="timeout" value="20s"/></meta_attributes></op_defaults>
</configuration>
<status>
<node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
<transient_attributes id="1"><instance_attributes id="t1">
<nvpair id="t1f" name="fail-count-b#monitor_10000" value="1"/>
<nvpair id="t1l" name="last-failure-b#monitor_10000" value="1699999990"/>
<nvpair id="t1h" name="#health-disk" value="yellow"/>
</instance_attributes></transient_attributes>
<lrm id="1"><lrm_resources>
<lrm_resource id="b" class="ocf" provider="pacemaker" type="Dummy">
<lrm_rsc_op id="b_last_0" operation_key="b_start_0" operation="start" call-id="2" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:u" op-digest="f2" last-rc-change="1699999000"/>
<lrm_rsc_op id="b_last_failure_0" operation="monitor" call-id="3" rc-code="7" op-status="0" interval="10000" transition-key="2:1:0:u" transition-magic="0:7;2:1:0:u" last-rc-change="1699999990"/>
</lrm_resource>
<lrm_resource id="a" class="ocf" provider="pacemaker" type="Dummy">
<lrm_rsc_op id="a_last_0" operation="migrate_to" call-id="4" rc-code="0" op-status="0" interval="0" migrate_source="n1" migrate_target="n2"/>
</lrm_resource>
</lrm_resources></lrm>
</node_state>
<node_state id="2" uname="n2" in_ccm="true" crmd="online" join="member" expected="member"><lrm id="2"><lrm_resources>
<lrm_resource id="a" class="ocf" provider="pacemaker" type="Dummy">
<lrm_rsc_op id="a_last_0" operation="migrate_from" call-id="-1" rc-code="193" op-status="-1" interval="0" migrate_source="n1" migrate_target="n2"/>
</lrm_resource>
<lrm_resource id="gone" class="lsb" type="old"><lrm_rsc_op id="gone_last_0" operation="start" call-id="1" rc-code="0" op-status="0" interval="0"/></lrm_resource>
</lrm_resources></lrm></node_state>
<node_state id="3" uname="n3" in_ccm="false" crmd="offline" join="down" expected="member"/>
<tickets><ticket_state id="site" granted="true" standby="false"/></tickets>
</status>
</cib>
