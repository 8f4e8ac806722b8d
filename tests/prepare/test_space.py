import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from tincry.prepare import space
from tincry.prepare.joining import SensorJoiner
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection
from tincry.prepare.space import Space


@pytest.mark.parametrize("whiten", [False, True])
def test_components_equal_scikit_learn(whiten):
    rows = np.random.default_rng(0).normal(size=(50, 5)) * [5, 4, 3, 2, 1]
    assert np.allclose(Projection(3, whiten).fit_transform(rows), PCA(3, whiten=whiten).fit_transform(rows))


def test_a_feature_that_repeats_an_earlier_one_is_pruned():
    a, b = np.random.default_rng(0).normal(size=(2, 100))
    assert Preparation(max_correlation=0.9).fit(pd.DataFrame({"a": a, "b": b, "c": b / 9 - a})).names_ == ["a", "b"]


@pytest.mark.parametrize("sensors", [2, 4])
def test_a_lone_hit_lands_where_its_whole_event_would(sensors):
    kinds, channels = np.repeat(np.arange(40) % 2, sensors), np.tile(np.arange(sensors), 40)
    # Each sensor hears each kind in its own way.
    heard = np.random.default_rng(0).normal(0, 5, (2, sensors, 3)).astype(np.float32)
    rows, events = heard[kinds, channels], np.repeat(np.arange(40), sensors)
    joiner = SensorJoiner().fit(rows, events, channels)
    lone = joiner.transform(rows, np.arange(len(rows)), channels)
    assert np.allclose(lone, joiner.transform(rows, events, channels)[events], atol=1e-4)
    assert lone.shape[1] == (6 if sensors == 2 else 3)


def test_parts_hold_whole_events_and_give_the_same_rows(monkeypatch):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(90, 3)), columns=list("abc"))
    hits = pd.DataFrame({"event_id": random.integers(50, size=90), "channel": np.arange(90) % 2, "saturated": False})
    fitted = Space(pca=2).fit(table, hits)
    rows = fitted.transform(table, hits)
    monkeypatch.setattr(space, "_HITS_AT_A_TIME", 7)
    parts = list(fitted.in_batches(table, hits))
    assert sorted(np.concatenate([positions for positions, _ in parts])) == list(range(90))
    assert all(np.allclose(own.values[own.events], rows.values[rows.events[at]], atol=1e-5) for at, own in parts)
