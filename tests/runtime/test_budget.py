"""A budget limits work, passes on progress, and stops a job that is cancelled."""

import pytest

from hashlife.runtime.budget import Budget, CancelledError, OutOfBudgetError


def test_a_part_runs_down_whoever_spends():
    whole = Budget(work=100)
    whole.spend(10)
    large_part = whole.part(work=30)
    small_part = whole.part(work=5)
    whole.spend(4)
    small_part.spend(7)
    assert whole.left == 79
    assert large_part.left == 19
    assert small_part.left == 0
    large_part.check()
    with pytest.raises(OutOfBudgetError):
        small_part.check()


def test_the_remainder_is_used_up_with_the_whole_and_a_part_is_not():
    whole = Budget(work=100)
    whole.spend(60)
    remainder = whole.remainder()
    part = whole.part(work=50)
    assert remainder.left == 40
    part.spend(40)
    assert whole.is_used_up
    assert remainder.is_used_up
    assert not part.is_used_up


def test_the_remainder_keeps_the_deadline():
    assert Budget(seconds=0).remainder().is_used_up
    assert not Budget(seconds=3600).remainder().is_used_up


def test_reports_add_up_and_never_go_back():
    seen = []
    whole = Budget(50, lambda *report: seen.append(report), seconds_per_report=0)
    whole.part(start=20).report(5)
    whole.part().report(999)
    whole.report(3)
    assert seen == [(25, 50)] * 3


def test_cancelling_the_whole_stops_its_parts():
    whole = Budget()
    part = whole.part(start=20)
    whole.cancel()
    with pytest.raises(CancelledError):
        part.report(6)
