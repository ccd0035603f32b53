<?xml version="1.0" encoding="UTF-8"?>
<!-- A comment may come first. -->
<testsuites tests="4">
  <testsuite name="shop">
    <testcase classname="shop.Cart" name="adds €" time="0.25">
      <properties><property name="Category" value="Fast"/></properties>
      <system-out>quiet please</system-out>
    </testcase>
    <testcase classname="shop.Cart" name="refunds" time="1,5">
      <failure message="expected 1 but found 2"><![CDATA[AssertionError
	at org.junit.Assert.fail(Assert.java:89)
	at shop.Helper.check(Helper.java:5)
	at shop.Cart.refunds(Cart.java:88)]]></failure>
      <system-out>paid twice</system-out>
    </testcase>
    <testcase classname="shop.Cart" name="ships"><skipped message="no carrier"/></testcase>
    <testcase classname="shop.Cart" name="totals"/>
  </testsuite>
</testsuites>
