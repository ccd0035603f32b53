<?xml version="1.0" encoding="utf-8"?>
<test-results name="Shop.dll" total="3">
  <test-suite type="TestFixture" name="Cart" executed="True" result="Failure" success="False">
    <results>
      <test-case name="Shop.Cart.Adds(&quot;€&quot;)" executed="True" result="Success" time="0.25">
        <categories><category name="Fast"/></categories>
      </test-case>
      <test-case name="Shop.Cart.Refunds" executed="True" result="Failure" time="1,5">
        <failure>
          <message>expected 1 but found 2</message>
          <stack-trace>bei Shop.Cart.Refunds() in c:\src\Cart.cs:Zeile 88.</stack-trace>
        </failure>
      </test-case>
      <test-case name="Shop.Cart.Ships" executed="False" result="Ignored">
        <reason><message>no carrier</message></reason>
      </test-case>
      <test-case name="Shop.Cart.Totals" executed="True" result="Success"/>
    </results>
  </test-suite>
</test-results>
