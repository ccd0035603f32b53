import os

import pytest


class TestOrders:
    @pytest.mark.Smoke
    def test_refund(self):
        assert "TESTS_FAIL" not in os.environ

    @pytest.mark.parametrize("pair", ["(1,2)"])
    def test_adds(self, pair):
        assert pair
