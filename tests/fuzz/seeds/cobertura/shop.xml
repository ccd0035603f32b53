<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage lines-valid="99.0">
  <sources><source>src</source></sources>
  <packages><package name="shop"><classes>
    <class name="Cart" filename="cart.c">
      <methods><method name="add"><lines>
        <line number="1" hits="3"/><line number="3" hits="3"/>
      </lines></method></methods>
      <lines>
        <line number="1" hits="3" branch="false"/>
        <line number="2" hits="3" branch="True" condition-coverage="50% (1/2)"/>
      </lines>
    </class>
    <class name="Cart/Lambda" filename="cart.c">
      <methods><method name="run"><lines>
        <line number="2" hits="0"/><line number="4" hits="0"/>
      </lines></method></methods>
    </class>
  </classes></package></packages>
</coverage>
