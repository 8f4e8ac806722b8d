import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from tincry import InputError
from tincry.classify.scores import accuracy_interval, fit_temperature, overall_scores
from tincry.classify.splits import held_out_split

ROWS = np.arange(600)
EVENTS = ROWS // 2


def split_of(labels, group=None, **columns):
    hits = pd.DataFrame({"source": "only", "section": 0} | columns, ROWS)
    split = held_out_split(hits, np.array(list("abc"))[labels], EVENTS, group, 10, None, 0)
    assert sorted(np.concatenate([fold.test for fold in split.folds])) == list(ROWS)
    assert not any(set(EVENTS[fold.training]) & set(EVENTS[fold.test]) for fold in split.folds)
    return split


@pytest.mark.parametrize(("column", "size", "folds"), [("source", 150, 4), ("position", 24, 10), ("position", 75, 8)])
def test_whole_groups_are_held_out(column, size, folds):
    split = split_of(EVENTS % 3, None if column == "source" else column, **{column: ROWS // size})
    assert len(split.folds) == folds
    assert not any(set(fold.training // size) & set(fold.test // size) for fold in split.folds)


def test_stages_are_held_out_in_blocks_with_a_gap():
    split = split_of(ROWS // 200, time_s=ROWS * 1.0)
    assert split.kind == "time blocks"
    assert split.folds[1].test.tolist() == [*range(40, 80), *range(240, 280), *range(440, 480)]
    assert min(np.abs(fold.training[:, None] - fold.test).min() for fold in split.folds) == 2


def test_one_recording_a_class_is_said_and_not_held_out():
    split = split_of(ROWS // 200, source=ROWS // 200)
    assert split.kind == "random"
    assert split.caveats[0].startswith("Class and recording cannot be told apart")


def test_one_label_in_a_second_recording_does_not_stop_the_training():
    labels, source = (EVENTS % 3 == 0).astype(int), ROWS // 598
    split = split_of(labels, source=source, time_s=ROWS * 1.0)
    assert (split.kind, split.caveats[0][:18]) == ("time blocks", "Too few recordings")
    with pytest.raises(InputError, match="fewer than two classes"):
        split_of(labels, "source", source=source)


def test_holding_out_a_sensor_of_every_event_is_refused():
    with pytest.raises(InputError, match="events' other hits"):
        split_of(EVENTS % 3, "channel", channel=ROWS % 2)


def test_scores_worked_by_hand():
    scores = overall_scores(np.array(list("aaab")), np.array(list("aabb")), np.zeros(4), np.arange(4))
    assert (scores["accuracy"], scores["chance"]) == (0.75, 0.75)
    assert scores["averages"]["macro"] == pytest.approx({"precision": 0.75, "recall": 5 / 6, "f1": (0.8 + 2 / 3) / 2})
    assert scores["averages"]["weighted"]["precision"] == pytest.approx(0.875)


def test_the_interval_is_wide_where_mistakes_fall_in_one_group():
    right = ROWS >= 60
    assert accuracy_interval(right, ROWS % 6, 600) == pytest.approx((0.873, 0.922), abs=1e-3)
    assert accuracy_interval(right, ROWS // 100, 600)[0] == pytest.approx(0.9 - 2.571 * 0.1, abs=1e-3)


def test_the_temperature_undoes_overconfidence():
    random = np.random.default_rng(0)
    scores = random.normal(0, 2, (5000, 3))
    codes = (softmax(scores, axis=1).cumsum(axis=1) < random.random((5000, 1))).sum(axis=1)
    assert fit_temperature(3 * scores, codes) == pytest.approx(3, rel=0.05)
