import os
import time

import pytest

SCENARIO = os.environ.get("SCENARIO")
__test__ = SCENARIO != "empty"
pytestmark = pytest.mark.skipif(SCENARIO == "skip", reason="asked to")


def test_adds():
    assert sum([1, 2]) == 3


class TestOrders:
    @pytest.mark.parametrize("who", ["it's (a, b)", "it's"])
    def test_refunds(self, who):
        if SCENARIO == "exit":
            os._exit(0)
        if SCENARIO == "hang":
            time.sleep(600)
        assert SCENARIO != "fail" or who == "it's"

    @pytest.mark.slow
    def test_ships(self):
        assert "ship" in "shipped"


@pytest.mark.parametrize("text", ['say "hi"', "a.*|b&c=d", "a::b[0]", "back\\slash é"])
def test_names(text):
    assert text
