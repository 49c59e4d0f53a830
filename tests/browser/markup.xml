<cib have-quorum="1" cib-last-written="&lt;i&gt;today">
  <configuration>
    <crm_config>
      <cluster_property_set id="options">
        <nvpair id="fencing" name="stonith-enabled" value="false"/>
        <nvpair id="name" name="cluster-name" value="&lt;/title&gt;&lt;i&gt;@DATA@&#x202e;x"/>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="1" uname="&lt;img src=x&gt;"/>
      <node id="2" uname="&quot;&amp;amp;'"/>
    </nodes>
    <resources>
      <primitive id="&lt;script&gt;" class="ocf" provider="x" type="&lt;i&gt;"/>
      <primitive id="&lt;/script&gt;&lt;!--" class="ocf" provider="x" type="y"/>
    </resources>
    <constraints>
      <rsc_location id="cli-ban-&lt;i&gt;" rsc="&lt;script&gt;" node="&lt;img src=x&gt;" score="-INFINITY"/>
      <rsc_order id="&lt;i&gt;" first="&lt;script&gt;" then="&lt;/script&gt;&lt;!--"/>
    </constraints>
  </configuration>
</cib>
