<?xml version="1.0"?>
<report name="shop">
  <sessioninfo id="a"/>
  <group name="core"><package name="src">
    <class name="src/Cart"><method name="add" line="1"/></class>
    <sourcefile name="cart.c">
      <line nr="1" mi="0" ci="4" mb="0" cb="0"/>
      <line nr="2" mi="2" ci="1" mb="1" cb="1"/>
      <line nr="4" mi="3" ci="0" mb="0" cb="0"/>
      <counter type="LINE" missed="1" covered="2"/>
    </sourcefile>
  </package></group>
</report>
