from itertools import count

from audit.base import memo
from audit.base.threads import in_parallel


def counter():
    numbers = count(1)
    return memo.remembered(lambda name="": next(numbers))


def test_nothing_is_remembered_outside_a_round():
    read = counter()
    with memo.remembering():
        read()
    assert [read(), read()] == [2, 3]


def test_a_rounds_threads_share_a_result_for_the_same_arguments():
    read = counter()
    with memo.remembering():
        assert [read("SPY"), *in_parallel([lambda: read("SPY")]), read("XLK")] == [1, 1, 2]


def test_a_writer_reads_afresh_and_so_do_those_after_it():
    read = counter()
    with memo.remembering():
        read()
        with memo.writing():
            assert [read(), read()] == [2, 3]
        assert [read(), read()] == [4, 4]


def test_another_processs_writes_are_seen_before_long(monkeypatch):
    monkeypatch.setattr(memo, "SECONDS", -1)
    read = counter()
    with memo.remembering():
        assert [read(), read()] == [1, 2]
