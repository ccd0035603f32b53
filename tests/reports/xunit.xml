<?xml version="1.0" encoding="utf-8"?>
<assemblies>
  <assembly name="Shop.dll" total="4">
    <errors/>
    <collection>
      <test name="adds €" type="Shop.Cart" method="Adds" time="0.25" result="Pass">
        <traits><trait name="Category" value="Fast"/></traits>
      </test>
      <test name="Shop.Cart.Refunds" type="Shop.Cart" method="Refunds" time="1.5" result="Fail">
        <output>paid twice</output>
        <failure>
          <message>expected 1 but found 2</message>
          <stack-trace>   at Shop.Cart.Refunds() in /src/Cart.cs:line 88</stack-trace>
        </failure>
      </test>
      <test name="Shop.Cart.Ships" type="Shop.Cart" result="Skip"><reason>no carrier</reason></test>
      <test name="Shop.Cart.Totals" type="Shop.Cart" result="Pass"/>
    </collection>
  </assembly>
</assemblies>
