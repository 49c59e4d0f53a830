<cib validate-with="pacemaker-2.10" crm_feature_set="3.0.14" have-quorum="1">
<configuration>
<crm_config><cluster_property_set id="options">
<nvpair id="o1" name="stonith-enabled" value="false"/>
<nvpair id="o2" name="default-resource-stickiness" value="1"/>
</cluster_property_set></crm_config>
<nodes>
<node id="1" uname="n1"/>
<node id="2" uname="n2"/>
</nodes>
<resources>
<master id="db-clone"><meta_attributes id="dm">
<nvpair id="dm1" name="clone-max" value="2"/>
<nvpair id="dm2" name="master-max" value="1"/>
<nvpair id="dm3" name="interleave" value="true"/>
</meta_attributes>
<primitive id="db" class="ocf" provider="pacemaker" type="Stateful"/>
</master>
<clone id="web"><meta_attributes id="wm">
<nvpair id="wm1" name="globally-unique" value="true"/>
<nvpair id="wm2" name="clone-node-max" value="2"/>
</meta_attributes><group id="g">
<primitive id="g1" class="systemd" type="one"/>
<primitive id="g2" class="systemd" type="two"/>
</group></clone>
<primitive id="ip" class="ocf" provider="heartbeat" type="IPaddr2"/>
<primitive id="far" class="ocf" provider="pacemaker" type="remote"><instance_attributes id="fi"><nvpair id="fi1" name="reconnect_interval" value="60"/></instance_attributes></primitive>
<primitive id="vm" class="ocf" provider="heartbeat" type="VirtualDomain"><meta_attributes id="vmm"><nvpair id="vm1" name="remote-node" value="guest"/></meta_attributes></primitive>
<bundle id="box">
<docker image="i" replicas="2" replicas-per-host="1" masters="1"/>
<network ip-range-start="10.0.0.1" control-port="3121"/>
<primitive id="inner" class="ocf" provider="pacemaker" type="Stateful"/>
</bundle>
</resources>
<constraints>
<rsc_location id="l1" rsc="db-clone" role="Master" node="n2" score="50"/>
<rsc_location id="l2" rsc="box" node="n1" score="5"/>
<rsc_colocation id="c1" rsc="ip" with-rsc="db-clone" with-rsc-role="Master" score="INFINITY"/>
<rsc_colocation id="c2" rsc="web" rsc-role="Started" with-rsc="db-clone" score="100"/>
<rsc_colocation id="c3" rsc="vm" with-rsc="box" score="-10"/>
<rsc_order id="o3" first="db-clone" first-action="promote" then="web" then-action="start" require-all="false"/>
<rsc_order id="o4"><resource_set id="s" action="start"><resource_ref id="box"/><resource_ref id="ip"/></resource_set></rsc_order>
</constraints>
</configuration>
<status>
<node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
<transient_attributes id="1"><instance_attributes id="t1">
<nvpair id="t1m" name="master-db" value="10"/>
<nvpair id="t1s" name="standby" value="off"/>
</instance_attributes></transient_attributes>
<lrm id="1"><lrm_resources>
<lrm_resource id="db" class="ocf" provider="pacemaker" type="Stateful">
<lrm_rsc_op id="db_last_0" operation="promote" call-id="2" rc-code="0" op-status="0" interval="0"/>
<lrm_rsc_op id="db_monitor_5000" operation="monitor" call-id="3" rc-code="8" op-status="0" interval="5000" transition-key="2:1:8:u"/>
</lrm_resource>
<lrm_resource id="g1:1" class="systemd" type="one"><lrm_rsc_op id="g1_last_0" operation="start" call-id="4" rc-code="0" op-status="0" interval="0"/></lrm_resource>
<lrm_resource id="far" class="ocf" provider="pacemaker" type="remote"><lrm_rsc_op id="far_last_0" operation="start" call-id="5" rc-code="0" op-status="0" interval="0"/></lrm_resource>
<lrm_resource id="box-docker-0" class="ocf" provider="heartbeat" type="docker"><lrm_rsc_op id="x" operation="start" call-id="6" rc-code="0" op-status="0" interval="0"/></lrm_resource>
<lrm_resource id="box-0" class="ocf" provider="pacemaker" type="remote" container="box-docker-0"><lrm_rsc_op id="y" operation="start" call-id="7" rc-code="0" op-status="0" interval="0"/></lrm_resource>
</lrm_resources></lrm>
</node_state>
<node_state id="2" uname="n2" in_ccm="true" crmd="online" join="member" expected="member"/>
<node_state id="far" uname="far" remote_node="true" in_ccm="true" node_fenced="0"/>
<node_state id="box-0" uname="box-0" remote_node="true"><lrm id="box-0"><lrm_resources>
<lrm_resource id="inner" class="ocf" provider="pacemaker" type="Stateful"><lrm_rsc_op id="z" operation="start" call-id="1" rc-code="0" op-status="0" interval="0"/></lrm_resource>
</lrm_resources></lrm></node_state>
</status>
</cib>
