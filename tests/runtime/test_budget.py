import pytest

from hashlife.runtime.budget import Budget, CancelledError, OutOfBudgetError


def test_a_part_runs_down_whoever_spends():
    whole = Budget(work=100)
    whole.spend(10)
    part, other = whole.part(work=30), whole.part(work=5)
    whole.spend(4), other.spend(7)
    assert (whole.left, part.left, other.left) == (79, 19, 0)
    with pytest.raises(OutOfBudgetError):
        other.check()


def test_reports_add_up_never_go_back_and_end_on_cancelling():
    seen = []
    whole = Budget(50, lambda *report: seen.append(report), seconds_per_report=0)
    part = whole.part(start=20)
    part.report(5), whole.part().report(999), whole.report(3)
    assert seen == [(25, 50)] * 3
    whole.cancel()
    with pytest.raises(CancelledError):
        part.report(6)
