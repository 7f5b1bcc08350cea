"""The benchmark guard can fail. The times are given, not measured."""

import pytest

import ratios


class Rounds:
    """Stands in for pytest-benchmark's fixture."""

    def __init__(self):
        self.extra_info = {}

    def pedantic(self, work, setup, rounds):
        for _ in range(rounds):
            setup()
            work()


def measured(monkeypatch, ours, theirs):
    clock = [0.0]
    monkeypatch.setattr(ratios.time, "perf_counter", lambda: clock[0])

    def taking(seconds):
        return lambda: clock.__setitem__(0, clock[0] + seconds)

    return ratios.measure(Rounds(), "grep_files", taking(ours), "rg", taking(theirs), 0.9, 5)[0]


def test_a_gross_regression_fails(monkeypatch):
    with pytest.raises(AssertionError, match=r"grep_files: 4.00 and then 3.90 x rg"):
        measured(monkeypatch, ours=0.4, theirs=0.1).guard(2.7, lambda: 3.9)


def test_a_measured_row_fails_at_one_and_a_half_times_unless_that_passes(monkeypatch):
    ratio, limit = measured(monkeypatch, ours=1.4, theirs=1.0), ratios.Usual(0.9).limit
    ratio.guard(limit, lambda: 1.3)
    with pytest.raises(AssertionError, match=r"over its limit of 1\.35"):
        ratio.guard(limit, lambda: 1.4)


def test_a_slow_machine_does_not(monkeypatch):
    ratio = measured(monkeypatch, ours=80, theirs=100)
    ratio.guard(2.7, lambda: 9)
    assert ratio.value == pytest.approx(0.8)


def test_a_near_miss_is_shown_but_passes(monkeypatch):
    ratio = measured(monkeypatch, ours=1.0, theirs=1.0)
    ratio.guard(2.7, lambda: 9)
    assert list(ratios.table([ratio]))[1].endswith("over")
