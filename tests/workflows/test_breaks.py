"""The final break, and the findings that must stop there or say that they cannot be had."""

import numpy as np
import pandas as pd
import pytest
from drawn import drawn, tables

import tincry
from tincry.report import findings


def tensile_test(seed=0):
    """200 hits of two kinds in 100 s, a clipped pair at the break, and a swarm of the rarer kind as the load falls."""
    random = np.random.default_rng(seed)
    times = np.r_[np.sort(random.uniform(5, 99, 200)), 100, 100.003, 100.1 + np.arange(200) / 500]
    long = np.r_[np.arange(200) % 5 == 0, np.ones(202, bool)]
    hits = pd.DataFrame({"time_s": times, "channel": 1, "amplitude_db": 40 + random.exponential(8.7, 402).clip(0, 25)})
    hits = hits.assign(duration_s=np.where(long, 20e-4, 1e-4) * random.uniform(1, 1.2, 402), counts=20, energy_aj=10.0)
    hits = hits.assign(rise_time_s=hits["duration_s"] / 5, saturated=hits.index.isin([200, 201]))
    hits.loc[200:201, "energy_aj"] = 1e8, 2e8
    return hits


@pytest.fixture
def curve(tmp_path):
    seconds = np.arange(0, 102, 0.05)
    loads = np.interp(seconds, [0, 90, 100, 100.1, 102], [0, 2000, 1900, -57, -57])
    pd.DataFrame({"Time (s)": seconds, "Load (N)": loads}).to_csv(tmp_path / "load.csv", index=False)
    return tmp_path / "load.csv"


@pytest.mark.parametrize("with_load", [True, False])
def test_the_break_is_marked_from_its_first_hit_on(curve, with_load):
    run = tincry.analyze(tensile_test(), **{"load": curve, "load_offset_s": 0} if with_load else {})
    assert run.hits["after_break"].tolist() == [False] * 200 + [True] * 202
    assert "The specimen breaks at 100 s" in " ".join(findings(run))


def test_fit_shares_starts_indices_and_curves_stop_at_the_break(curve):
    run = tincry.analyze(tensile_test(), load=curve, load_offset_s=0, clusters=2)
    assert (run.summary["clustering"]["fitted"], run.hits["cluster"].count()) == (200, 402)
    [table] = tables("clusters", run)
    shares = [[row[table.header.index(name)] for row in table.rows] for name in ("Share of hits", "Share of energy")]
    assert shares == [["20%", "80%"]] * 2
    assert "-" not in str(tables("starts", run)[0].rows)
    assert run.details["index_totals"]["events"].tolist() == [200, 40, 160]
    for [panel] in drawn("activity", run)["activity-against-load"].values():
        assert all((np.diff(line.get_xdata()) >= 0).all() for line in panel.lines if len(line.get_xydata()) > 1)
    whole = tincry.analyze(tensile_test(), clusters=2, settings={"cluster.before_break": False})
    assert (whole.summary["clustering"]["fitted"], whole.details["index_totals"]["events"][0]) == (400, 402)


def test_a_filter_neither_hides_the_break_nor_is_blind_to_it():
    assert tincry.analyze(tensile_test(), filter="energy_aj < 100").hits["after_break"].sum() == 202
    assert tincry.analyze(tensile_test(), filter="not after_break").hits["selected"].sum() == 200


def test_a_burst_that_the_specimen_survives_is_no_break(curve):
    hits = tensile_test()
    early = hits.assign(time_s=hits["time_s"].where(hits.index < 200, hits["time_s"] - 40))
    assert not tincry.analyze(early).hits["after_break"].any()
    curve.write_text("Time (s),Load (N)\n0,0\n200,2000\n")
    assert not tincry.analyze(hits, load=curve, load_offset_s=0).hits["after_break"].any()


def test_a_historic_index_at_its_ceiling_is_not_compared():
    run = tincry.analyze(tensile_test(), clusters=1, settings={"cluster.before_break": False})
    assert run.details["index_totals"]["historic"].isna().all()
    assert ("at its ceiling" in tables("indices", run)[0].rows[0], "intensity" in drawn("indices", run)) == (
        True,
        False,
    )


def test_running_noise_is_named_and_gets_no_indices():
    noise = np.random.default_rng(0).normal(0, 1e-4, 1_000_000)
    run = tincry.analyze(noise, rate_hz=5e5, threshold_db=51.5, clusters=1)
    assert ("index_totals" in run.details, "is continuous" in " ".join(findings(run))) == (False, True)


def test_real_breaks(real_data):
    run = tincry.analyze(real_data / "pla-series", clusters=1)
    assert [each["source"] for each in run.summary["breaks"]] == [each["name"] for each in run.summary["sources"]]
    assert run.hits["after_break"][run.hits["saturated"]].all()
    assert set(run.hits[run.hits["saturated"]].groupby("event_id").size()) == {2}
    assert "load_cycles" not in run.details
    for name in ("plate-location", "vallen-listing", "mistras"):
        assert "breaks" not in tincry.analyze(real_data / name, clusters=1).summary


def test_real_amplitudes_that_follow_no_power_law(real_data):
    totals = tincry.analyze(real_data / "aewin-tensile" / "EXP2001.TXT", clusters=1).details["index_totals"]
    assert ("b_value" in totals, totals["no_b_value"].tolist()) == (False, ["no power law"])
    bearing = tincry.analyze(sorted(real_data.glob("vallen/bearing*")), clusters=1)
    assert ("continuous emission" in " ".join(findings(bearing)), "index_totals" in bearing.details) == (True, False)
