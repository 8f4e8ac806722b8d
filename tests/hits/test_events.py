import numpy as np
import pandas as pd
import pytest

import tincry
from tincry.hits.events import event_table, window_from_delays, with_events


def hits_of(rows, **more):
    table = pd.DataFrame(rows, columns=["source", "time_s", "channel"])
    return table.assign(time_s=table["time_s"] * 1e-6, section=0, pulser=False, **more)


def test_a_case_worked_by_hand():
    rows = [("a", 0, 1), ("a", 30, 1), ("a", 60, 2), ("a", 150, 3), ("a", 170, 1), ("b", 160, 1), ("b", 161, 2)]
    assert with_events(hits_of(rows), 100e-6).tolist() == [0, 1, 0, 2, 2, 3, 3]


def test_a_files_own_events_stay_and_one_channel_makes_none():
    rows = [("own", 0, 1), ("own", 1, 2), ("bare", 0, 1), ("bare", 1, 2), ("one", 0, 1)]
    events = with_events(hits_of(rows, event_id=[4, 5, None, None, None]), 100e-6)
    assert events.fillna(-1).tolist() == [4, 5, 6, 6, -1]


def test_an_event_has_its_first_hits_time_and_all_its_energy():
    hits = hits_of([("a", 9, 1), ("a", 5, 2)], event_id=3, energy_aj=[1.0, 2.0], amplitude_db=[60, 50])
    [event] = event_table(hits, []).to_dict("records")
    assert [event[key] for key in ("first_channel", "energy_aj", "amplitude_db", "hits")] == [2, 3, 60, 2]


def along_a_beam(length_m, sensors, count=600, lone=0, seconds=600):
    random = np.random.default_rng(0)
    places, times = random.uniform(0, length_m, (count, 1)), random.uniform(0, seconds, (count, 1))
    arrivals = np.r_[
        (times + np.abs(places - np.linspace(0, length_m, sensors)) / 4000).ravel(), random.uniform(0, seconds, lone)
    ]
    return pd.DataFrame({"time_s": arrivals, "channel": np.arange(len(arrivals)) % sensors + 1, "amplitude_db": 60.0})


@pytest.mark.parametrize(
    ("length_m", "sensors", "lone"), [(3, 2, 0), (3, 4, 0), (10, 3, 0), (3, 2, 300), (0.3, 2, 300)]
)
def test_the_window_holds_the_delays_between_the_sensors(length_m, sensors, lone):
    run = tincry.analyze(along_a_beam(length_m, sensors, lone=lone), clusters=1)
    assert len(run.events) == pytest.approx(600 + lone, abs=6)
    assert length_m / 4000 <= run.summary["auto"]["events.window_s"] <= max(2 * length_m / 4000, 200e-6)


@pytest.mark.parametrize("seconds", [5, 50, 500])
def test_hits_that_only_follow_each_other_do_not_widen_the_window(seconds):
    hits = along_a_beam(0, 2, count=0, lone=10_000, seconds=seconds).assign(source="a", section=0, pulser=False)
    assert window_from_delays(hits) == 200e-6


def test_the_clipped_hits_of_a_fracture_are_one_event_while_they_overlap():
    table = pd.DataFrame({"time_s": [1, 1.006, 2, 2.05, 3, 3.006], "channel": [1, 2] * 3, "duration_s": 0.02})
    hits = tincry.analyze(table.assign(saturated=table["time_s"] < 3)).hits
    assert pd.factorize(hits["event_id"])[0].tolist() == [0, 0, 1, 2, 3, 4]
