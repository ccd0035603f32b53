from billing import split_bill


def test_splits_evenly():
    assert split_bill(900, 3) == [300, 300, 300]


def test_one_person_pays_all():
    assert split_bill(1000, 1) == [1000]


def test_loses_no_cent():
    assert sum(split_bill(1000, 3)) == 1000
