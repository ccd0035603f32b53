<?xml version="1.0"?>
<coverage clover="4.3.1">
  <project><package name="shop">
    <file name="cart.c" path="/work/shop/src/cart.c">
      <line num="3" type="method" count="3"/>
      <line num="1" type="stmt" count="3"/>
      <line num="2" type="stmt" count="3"/>
      <line num="2" type="cond" truecount="3" falsecount="0"/>
      <line num="4" type="stmt" count="0"/>
    </file>
  </package></project>
  <testproject><file name="test.c"><line num="1" type="stmt" count="1"/></file></testproject>
</coverage>
