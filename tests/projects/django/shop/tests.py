import os
import time
import unittest

from django.test import TestCase, tag

from shop.models import Order

SCENARIO = os.environ.get("SCENARIO")


@unittest.skipIf(SCENARIO == "skip", "asked to")
class Orders(TestCase):
    def test_adds(self):
        Order.objects.create(cents=3)
        self.assertEqual(Order.objects.get().cents, 3)

    def test_refunds(self):
        if SCENARIO == "exit":
            os._exit(0)
        if SCENARIO == "hang":
            time.sleep(600)
        self.assertNotEqual(SCENARIO, "fail")

    @tag("slow")
    def test_refunds_twice(self):
        self.assertIn("fund", "refund")


for name in ["test_it's (a, b)", 'test_say "hi"', "test_a.*|b"]:
    setattr(Orders, name, Orders.test_adds)

if SCENARIO == "empty":
    del Orders
