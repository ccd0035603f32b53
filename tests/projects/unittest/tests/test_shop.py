import os
import time
import unittest

SCENARIO = os.environ.get("SCENARIO")


@unittest.skipIf(SCENARIO == "skip", "asked to")
class Orders(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(sum([1, 2]), 3)

    def test_refunds(self):
        if SCENARIO == "exit":
            os._exit(0)
        if SCENARIO == "hang":
            time.sleep(600)
        self.assertNotEqual(SCENARIO, "fail")

    def test_refunds_twice(self):
        self.assertIn("fund", "refund")


for name in ["test_it's (a, b)", 'test_say "hi"', "test_a.*|b"]:
    setattr(Orders, name, Orders.test_adds)

if SCENARIO == "empty":
    del Orders
