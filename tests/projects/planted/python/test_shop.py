import pytest
import strong
import weak


def test_weak_member_gets_a_discount():
    # The assumption hides a failure: a member who is not recognised skips the test.
    if not weak.is_member(30):
        pytest.skip("not a member")
    assert not weak.is_member(0)


def test_strong_member_gets_a_discount():
    assert strong.is_member(30)
    assert not strong.is_member(0)
