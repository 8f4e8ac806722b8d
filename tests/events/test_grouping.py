import pandas as pd

from tincry.events import event_table, with_events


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
