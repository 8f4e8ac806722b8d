import numpy as np
import pandas as pd

import tincry
from tincry.locate.sampling import loud_events, sample_of


def hits_at(times, amplitudes=60.0, **options):
    """Each is an event on three channels."""
    table = pd.DataFrame({"time_s": times, "amplitude_db": amplitudes}).merge(
        pd.Series([1, 2, 3], name="channel"), "cross"
    )
    return tincry.find_hits(table.assign(time_s=table["time_s"] + table["channel"] * 1e-5), **options)


def test_a_sample_has_whole_events_from_all_through_the_test_and_every_known_break(tmp_path):
    (tmp_path / "positions.csv").write_text("time_s,x_mm\n50.3,0\n1949.8,10\n")
    sample = sample_of(hits_at(np.arange(3000.0), positions=tmp_path / "positions.csv"), 300).all
    assert 300 <= len(sample) < 400
    assert set(sample["event_id"].value_counts()) == {3}
    assert np.histogram(sample["time_s"], 10, (0, 3000))[0].min() >= 30
    assert {50, 1950} <= set(sample["time_s"].round())


def test_the_echo_of_a_break_is_not_listed_as_another():
    hits = hits_at([1, 1.2, 2, 3, 3.4, 5], [90, 85, 50, 70, 95, 80])
    found = loud_events(hits, "table", 3)
    assert found["time_s"].round(2).tolist() == [1, 3.4, 5]
    assert found[["amplitude_db", "hits", "first_channel"]].iloc[0].tolist() == [90, 3, 1]
