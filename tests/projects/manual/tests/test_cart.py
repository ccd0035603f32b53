import unittest

import cart


class Emptying(unittest.TestCase):
    def test_leaves_nothing(self):
        items = ["tea"]
        cart.empty(items)
        self.assertEqual(items, [])
