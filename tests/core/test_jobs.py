import time

import pytest

from tincry.core.jobs import Jobs


def test_results_keep_their_order_and_few_run_ahead():
    started, reports = [], []

    def task(number):
        started.append(number)
        time.sleep(0.01 * (number == 0))
        return number

    results = Jobs(2, lambda *report: reports.append(report)).map(task, [(n,) for n in range(50)], "work")
    assert next(results) == 0
    assert len(started) <= 4
    assert list(results) == list(range(1, 50))
    assert reports[-1] == ("work", 50, 50)


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Jobs(2).map(divmod, [(1, 1), (1, 0), (1, 1)]))
