<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.7" epoch="1" num_updates="0" admin_epoch="0">
  <configuration>
    <crm_config>
      <cluster_property_set id="cib-bootstrap-options">
        <nvpair id="o-fencing" name="stonith-enabled" value="false"/>
        <nvpair id="o-stop" name="stop-all-resources" value="true"/>
      </cluster_property_set>
      <cluster_property_set id="more-options">
        <nvpair id="o-maintenance" name="maintenance-mode" value="true"/>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="1" uname="n1">
        <instance_attributes id="nodes-1">
          <nvpair id="n1-standby" name="standby" value="on"/>
          <nvpair id="n1-maintenance" name="maintenance" value="on"/>
          <nvpair id="n1-health" name="#health-disk" value="red"/>
        </instance_attributes>
      </node>
      <node id="2" uname="n2"/>
      <node id="3" uname="a&amp;b $(odd)"/>
      <node id="4" uname="n4"/>
    </nodes>
    <resources>
      <primitive id="fence" class="stonith" type="fence_xvm"/>
      <primitive id="web" class="ocf" provider="pacemaker" type="Dummy">
        <instance_attributes id="web-parameters">
          <nvpair id="web-passwd" name="passwd" value="secret"/>
          <nvpair id="web-fake" name="fake" value="old"/>
        </instance_attributes>
        <meta_attributes id="web-meta"><nvpair id="web-role" name="target-role" value="Stopped"/></meta_attributes>
        <operations><op id="web-monitor" name="monitor" interval="30s" timeout="20s"/></operations>
      </primitive>
      <primitive id="with" class="ocf" provider="pacemaker" type="Dummy"/>
      <primitive id="nightly" class="ocf" provider="pacemaker" type="Dummy">
        <meta_attributes id="by-night">
          <rule id="night" score="0">
            <date_expression id="when" operation="date_spec"><date_spec id="hours" hours="0-5"/></date_expression>
          </rule>
          <nvpair id="night-stickiness" name="resource-stickiness" value="0"/>
        </meta_attributes>
        <meta_attributes id="by-day"><nvpair id="day-managed" name="is-managed" value="false"/></meta_attributes>
      </primitive>
      <group id="site">
        <meta_attributes id="site-meta"><nvpair id="site-priority" name="priority" value="1"/></meta_attributes>
        <primitive id="ip" class="ocf" provider="pacemaker" type="Dummy"/>
      </group>
      <clone id="db-clone">
        <meta_attributes id="db-meta"><nvpair id="db-promotable" name="promotable" value="true"/></meta_attributes>
        <primitive id="db" class="ocf" provider="pacemaker" type="Stateful"/>
      </clone>
      <bundle id="box"><docker image="box"/></bundle>
    </resources>
    <constraints>
      <rsc_location id="cli-ban-web-on-n1" rsc="web" node="n1" role="Started" score="-INFINITY"/>
      <rsc_location id="cli-ban-web-on-n2" rsc="web" node="n2" role="Started" score="-INFINITY"/>
      <rsc_location id="not-promoted" rsc="db-clone" node="n2" role="Promoted" score="-INFINITY"/>
      <rsc_location id="site-rule" rsc="site">
        <rule id="site-likes-n2" score="5"><expression id="is-n2" attribute="#uname" operation="eq" value="n2"/></rule>
      </rsc_location>
      <rsc_colocation id="site-with-web" rsc="site" with-rsc="web" score="10"/>
      <rsc_order id="rule" first="web" then="site"/>
    </constraints>
  </configuration>
  <status>
    <node_state id="2" uname="n2" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="2">
        <instance_attributes id="status-2"><nvpair id="status-2-standby" name="standby" value="on"/></instance_attributes>
      </transient_attributes>
    </node_state>
    <node_state id="3" uname="a&amp;b $(odd)" in_ccm="true" crmd="online" join="member" expected="member"/>
    <node_state id="4" uname="n4" in_ccm="true" crmd="online" join="member" expected="member"/>
    <tickets><ticket_state id="site-a" granted="true" standby="true"/></tickets>
  </status>
</cib>
