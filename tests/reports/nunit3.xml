<?xml version="1.0" encoding="utf-8"?>
<test-run total="4" result="Failed(Child)">
  <test-suite type="TestFixture" fullname="Shop.Cart" result="Failed" site="Child">
    <properties><property name="Category" value="Fast"/><property name="_PID" value="7"/></properties>
    <failure><message>One or more child tests had errors</message></failure>
    <test-case name="Adds(&quot;€.&quot;)" fullname="Shop.Cart.Adds(&quot;€.&quot;)" result="Passed" duration="0.25"/>
    <test-case name="Refunds" fullname="Shop.Cart.Refunds" classname="Shop.Cart" result="Failed" duration="1,5">
      <failure>
        <message><![CDATA[expected 1 but found 2]]></message>
        <stack-trace><![CDATA[at Shop.Cart.Refunds () [0x00001] in /src/Cart.cs:88]]></stack-trace>
      </failure>
      <output>paid twice</output>
    </test-case>
    <test-case name="Ships" fullname="Shop.Cart.Ships" result="Skipped" label="Ignored">
      <reason><message>no carrier</message></reason>
    </test-case>
    <test-case name="Totals" fullname="Shop.Cart.Totals" result="Passed"/>
  </test-suite>
</test-run>
