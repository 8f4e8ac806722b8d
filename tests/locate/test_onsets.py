"""Onsets that the user has set, and hits that they have left out."""

import numpy as np
import pandas as pd
import pytest
from damaged import hit_table, located
from structures import SPEED, Plate, times_of

import tincry
from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.readers.side.onsets import read_onsets
from tincry.report import findings
from tincry.report.methods import methods_of
from tincry.series.overview import viewed

LATE_S = 3e-6
HEADINGS = "source,channel,record,time_s,onset_us,left_out\n"


@pytest.fixture
def test(tmp_path):
    """Forty events on a plate. In the sixth, the first hit on channel 2 came late, but too little to be sifted out."""
    random = np.random.default_rng(0)
    sources = Plate().sources(40, random)
    times = times_of(Plate(), sources, random)
    times[5, 1] += LATE_S
    hits = tincry.find_hits(hit_table(times))

    def run(*rows, sensors=Plate.sensors, hits=hits, **settings):
        (path := tmp_path / "onsets.csv").write_text(HEADINGS + "\n".join(rows))
        return located(hits, sensors, tmp_path, onsets=str(path) if rows else "", **settings)

    return hits, sources, run


def row_of(hits, event, channel, onset_us="", left_out="no"):
    [hit] = hits.all.query("truth == @event and channel == @channel").itertuples()
    return f"{hit.source},{channel},{hit.record},{hit.time_s!r},{onset_us},{left_out}"


@pytest.mark.parametrize("correction", [(-LATE_S * 1e6, "no"), ("", "yes")], ids=["set", "left out"])
def test_a_correction_mends_its_event_and_moves_no_other(test, correction):
    hits, sources, run = test
    before, after = run().events, run(row_of(hits, 5, 2, *correction)).events
    miss_before, miss_after = (np.linalg.norm(each.loc[5, XYZ] - sources[5]) for each in (before, after))
    assert miss_after < 0.7 * miss_before
    pd.testing.assert_frame_equal(before.drop(index=5), after.drop(index=5))


def test_a_set_onset_places_the_event_as_if_the_hit_had_come_then(test):
    hits, _, run = test
    moved = hits.all.assign(time_s=hits.all["time_s"] + 2e-6 * hits.all.eval("truth == 9 and channel == 4"))
    expected = run(hits=tincry.find_hits(moved[["channel", "time_s"]]), speed_m_per_s=SPEED).events
    found = run(row_of(hits, 9, 4, 2), speed_m_per_s=SPEED).events
    np.testing.assert_allclose(found[XYZ], expected[XYZ], atol=1e-7)


def test_an_onset_that_was_set_is_never_taken_for_a_stray(test):
    hits, _, run = test
    assert run(row_of(hits, 9, 4, 60)).events["location"][9] == "impossible"


def test_a_sensor_that_is_left_out_was_not_silent_and_too_few_give_no_place(test):
    hits, sources, run = test
    nearest_first = Plate().paths(sources)[9].argsort() + 1
    rows = [row_of(hits, 9, channel, left_out="yes") for channel in nearest_first]
    three_left = run(*(rows[at] for at in (0, 4, 5, 6, 7))).events.loc[9]
    assert np.linalg.norm(three_left[XYZ] - sources[9]) < three_left["error_m"] < 0.02
    assert run(*rows).events["location"][9] == "too few hits"


def test_corrections_do_not_confirm_a_place_at_a_wrong_speed(test):
    hits, sources, run = test
    farthest = Plate().paths(sources[:10]).argsort()[:, 3:] + 1
    rows = [row_of(hits, event, channel, left_out="yes") for event, own in enumerate(farthest) for channel in own]
    locations = set(run(*rows, speed_m_per_s=0.5 * SPEED).events["location"])
    assert "unconfirmed" in locations and "located" not in locations


def test_the_report_and_the_methods_count_them_and_idle_rows_are_said(test):
    hits, _, run = test
    source, channel, record, time_s, *_ = row_of(hits, 7, 1).split(",")
    strangers = [f"other,{channel},{record},{time_s},1,no", f"{source},{channel},{record},{float(time_s) + 1},1,no"]
    rows = [row_of(hits, 5, 2, -3), row_of(hits, 5, 3, 0.1), row_of(hits, 6, 3, 1, "yes"), row_of(hits, 8, 8, 1)]
    found = tincry.make_run(run(*rows, *strangers, hits=hits.where("not (truth == 8 and channel == 8)")))
    assert "You set 2 onsets and left out 1 hit in the location of 2 events." in findings(found)
    assert "The analyst set 2 onsets and left out 1 hit" in str(methods_of(viewed(found)))
    unmatched, idle = (each for each in found.summary["warnings"] if "onsets.csv" in each)
    assert "6" in unmatched[-60:] and "7: no hit has this source" in unmatched
    assert "line 5: the hit takes no part" in idle
    assert "zones only" in run(rows[0], zones_only=True).hits.warnings[-1]


def test_a_table_as_a_german_spreadsheet_saves_it(tmp_path):
    text = "My picks\n\nSource;Channel;Record;Time (s);Onset (µs);Left out\n'-45;2;17;1,5;-2,25;No\n\nb;3;18;2;;YES\n"
    (path := tmp_path / "onsets.csv").write_text(text, encoding="cp1252")
    table = read_onsets(path, "cp1252").fillna({"onset_s": 0})
    assert table.to_numpy().tolist() == [["-45", 2, 17, 1.5, -2.25e-6, False], ["b", 3, 18, 2.0, 0, True]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,channel,record\na,1,1", "neither a column onset_us"),
        ("source,channel,record,onset\na,1,1,2", "states no unit"),
        ("source,channel,record,onset_s\na,1,1,12.5", "line 2: the onset lies over"),
        (HEADINGS + "a,1,,1,2,no", "line 2: the source, the channel or the record is missing"),
        (HEADINGS + "a,1,1,1,2,no\na,1,1,1,3,no", "stands twice"),
        (HEADINGS + "a,1,1,1,2,perhaps", "yes or no"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "onsets.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_onsets(path)
