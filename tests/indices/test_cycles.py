from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from cyclic import fatigue_hits, programme, sine
from drawn import drawn, tables
from matplotlib.figure import Figure

import tincry
from tincry import indices
from tincry.indices.cycles.turns import _noise
from tincry.report import findings

LEVELS = [100, 100, 200, 200, 300, 300, 400]


def counted(hits, curve=None, **settings):
    """With a curve of times and loads, the hits have no loads of their own."""
    dataset = tincry.read(hits if curve is None else hits.drop(columns="load_n", errors="ignore"))
    if curve is not None:
        sampled = pd.DataFrame({"source": "table", "section": 0, "time_s": curve[0], "load_n": curve[1]})
        dataset = replace(dataset, parametrics=sampled)
    settings = {f"indices.{name}": value for name, value in settings.items()}
    return tincry.find_indices(tincry.find_hits(dataset, jobs=1), settings=settings)


def agreement(found, column):
    return found.hits.table[column].eq(found.hits.table[f"true_{column}"]).fillna(False).mean()


@pytest.mark.parametrize("at_hits", [True, False])
@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"hold_s": 10},
        {"hold_s": 60, "rest_s": 40, "noise": 2},
        {"hold_s": 100, "relaxes": 0.05},
        {"hold_s": 60, "noise": 1, "strays": 0.01},
        {"calm": 0},
        {"low": 0.3},
    ],
    ids=str,
)
def test_hits_get_their_cycle_and_phase(shape, at_hits):
    hits, *curve = programme(LEVELS, seed=31, **shape)
    found = counted(hits, None if at_hits else curve)
    np.testing.assert_allclose(found.tables["load_cycles"]["peak_load_n"], LEVELS, rtol=0.05)
    assert agreement(found, "cycle") > 0.99
    assert agreement(found, "phase") > 0.95


def test_ratios_from_the_hits_loads_alone_in_compression_and_in_stress():
    hits = programme(LEVELS, ratio=0.7, calm=0.2)[0]
    table = counted(hits.assign(load_n=-hits["load_n"], stress_pa=-2e4 * hits["load_n"])).tables["load_cycles"]
    sizes = pd.crosstab(hits["true_cycle"], hits["true_phase"])
    np.testing.assert_allclose(table["calm"], sizes["unloading"] / sizes["loading"], atol=0.02)
    np.testing.assert_allclose(table["felicity"][1:], 0.7, atol=0.03)
    np.testing.assert_allclose(
        table[["peak_stress_pa", "onset_stress_pa"]], 2e4 * table[["peak_load_n", "onset_load_n"]]
    )
    stressed = counted(hits.rename(columns={"load_n": "stress_pa"})).tables["load_cycles"]
    assert stressed["peak_stress_pa"].equals(table["peak_load_n"])
    assert "peak_load_n" not in stressed


def test_a_few_hits_by_hand():
    # Up to 100 with a hold on the way and one at the top, down, a rest, and up to 200 and down.
    curve = [0, 10, 20, 30, 40, 60, 80, 120, 160], [0, 50, 50, 100, 100, 0, 0, 200, 0]
    found = counted(pd.DataFrame({"time_s": [5.0, 15, 25, 35, 50, 70, 100, 140, 170], "amplitude_db": 50}), curve)
    hits = found.hits.table
    assert " ".join(hits["phase"][:8]) == "loading hold loading hold unloading rest loading unloading"
    assert hits["cycle"][:8].tolist() == [1, 1, 1, 1, 1, 1, 2, 2]
    np.testing.assert_allclose(hits["cycle_position"], np.array([5, 15, 25, 35, 50, 70, 20, 60, np.nan]) / 80)
    assert hits[["cycle", "phase"]].iloc[8].isna().all()
    assert found.tables["load_cycles"]["calm"].tolist() == [1 / 4, 1]
    by_phase = found.tables["cycle_phases"][["loading_hits", "hold_hits", "unloading_hits", "rest_hits"]]
    assert by_phase.to_numpy().tolist() == [[2, 2, 1, 1], [1, 0, 1, 0]]


@pytest.mark.parametrize("seed", range(3))
def test_one_loading_with_slips_noise_and_strays_has_no_cycles(seed):
    random = np.random.default_rng(seed)
    times = np.sort(random.uniform(0, 200, 600))
    loads = 5 * times - 80 * (times > 60) - 150 * (times > 130) + random.normal(0, 5, 600)
    loads[random.choice(600, 6)] = 0
    found = counted(pd.DataFrame({"time_s": times, "load_n": loads, "amplitude_db": 50}))
    assert ("cycle" in found.hits.table, "cycle_totals" in found.tables, found.hits.warnings) == (False, False, ())


def test_a_loud_unloading_does_not_hide_the_next_onset():
    hits, *curve = programme(LEVELS, ratio=0.5, calm=1.5, hold_s=200)
    np.testing.assert_allclose(indices.load_cycles(hits["time_s"], *curve)["felicity"][1:], 0.5, atol=0.03)


@pytest.mark.parametrize(
    ("ratio", "calm", "zone"),
    [(1, 0, "minor"), (0.6, 0, "intermediate"), (1, 0.3, "intermediate"), (0.6, 0.3, "heavy")],
)
def test_damage_zones(ratio, calm, zone):
    hits, *curve = programme([100, 200, 300], ratio=ratio, calm=calm)
    assert counted(hits, curve).tables["load_cycles"]["damage"].fillna("").tolist() == ["", zone, zone]


@pytest.mark.parametrize("a_cycle", [2, 10, 40.3])
def test_a_fatigue_load_that_is_read_often_enough(a_cycle):
    seconds = np.arange(int(300 * a_cycle) + 1) / a_cycle / 5
    found = counted(fatigue_hits(300, 5, 200), (seconds, sine(seconds, 5)))
    hits = found.hits.table
    assert (found.tables["cycle_totals"]["cycles"].item(), agreement(found, "cycle")) == (300, 1)
    np.testing.assert_allclose(hits["cycle_position"], hits["true_position"], atol=0.02)
    assert np.mean(hits["phase"] == np.where(hits["true_position"] < 0.5, "loading", "unloading")) > 0.99


_SECONDS = np.arange(0, 1000, 0.01)


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [
        (None, "only at hits"),
        (_SECONDS[::100], "too seldom"),  # It shows 20 smooth cycles.
        (_SECONDS[::10], "too seldom"),  # It looks like a list of peaks and lows.
        (_SECONDS[::7], "too seldom"),
        (_SECONDS[_SECONDS % 37 < 1], "gaps"),
    ],
)
def test_readings_that_miss_cycles_count_none_without_the_frequency(seconds, cause):
    hits, curve = fatigue_hits(5000, 5.02, 500), None if seconds is None else (seconds, sine(seconds, 5.02))
    found = counted(hits, curve)
    assert ("cycle" in found.hits.table, cause in found.hits.warnings[0]) == (False, True)
    assert "indices.cycle_hz" in found.hits.warnings[0]
    found = counted(hits, curve, cycle_hz=5.02)
    assert (agreement(found, "cycle"), found.hits.warnings) == (1, ())
    np.testing.assert_allclose(found.hits.table["cycle_position"], hits["true_position"], atol=0.01)


def test_a_million_cycles_on_a_clock_that_drifts_by_sixty():
    hits = fatigue_hits(10**6, 5.0003, 3000)
    found = counted(hits, cycle_hz=5)
    assert agreement(found, "cycle") > 0.999
    blocks, is_loading = found.tables["cycle_phases"], hits["true_position"] < 0.5
    assert blocks["first_cycle"].tolist() == list(range(1, 10**6, 20_000))
    np.testing.assert_allclose(
        blocks["loading_hits"], is_loading.groupby((hits["true_cycle"] - 1) // 20_000).sum(), atol=1
    )
    run = tincry.make_run(found)
    assert set(drawn("cycles", run)) == {"cycle-hits", "cycle-positions"}
    assert f"{hits['true_cycle'].max():,.0f} load cycles, by the frequency" in " ".join(findings(run))


def test_a_wrong_frequency_gives_no_phases_and_is_named():
    found = counted(fatigue_hits(5000, 5, 500), cycle_hz=4)
    assert (found.hits.table["phase"].count(), "does not show cycles at 4 Hz" in found.hits.warnings[0]) == (0, True)


def test_the_table_of_ratios_stays_bounded():
    seconds = np.arange(200_001) / 10
    table = counted(fatigue_hits(100_000, 5, 50), (seconds, sine(seconds, 5))).tables["load_cycles"]
    assert (len(table), table["cycle"].iloc[-1]) == (10_001, 100_000)


@pytest.mark.parametrize(("name", "settings"), [("cycle", {}), ("Cycle Count", {}), ("N", {"cycle_column": "N"})])
def test_a_counter_gives_the_cycles_and_the_load_their_phases(name, settings):
    hits = fatigue_hits(5000, 5, 500)
    # The test stood still for an hour.
    hits = hits.assign(**{name: hits["true_cycle"]}, time_s=hits["time_s"] + 3600.07 * (hits["true_cycle"] > 3000))
    found = counted(hits, **settings)
    assert (agreement(found, "cycle"), found.hits.warnings) == (1, ())
    assert np.mean(np.abs(found.hits.table["cycle_position"] - hits["true_position"]) < 0.01) > 0.9


def test_a_counter_that_is_not_there_is_named():
    with pytest.raises(tincry.InputError, match=r"no column 'true_cycles'\. Did you mean 'true_cycle'"):
        counted(fatigue_hits(50, 5, 50), cycle_column="true_cycles")


def test_the_constants_for_concrete_equal_the_papers_table():
    strengths = np.random.default_rng(0).exponential(1, 560)
    hits = pd.DataFrame({"time_s": np.arange(560.0), "amplitude_db": 50, "energy_aj": strengths})
    course = counted(hits, material="concrete").tables["intensity"].set_index("place")
    for count, earlier in {60: 30, 200: 170, 400: 340, 560: 485}.items():
        own = strengths[:count]
        assert course["historic"][count] == pytest.approx(own[earlier:].mean() / own.mean())
        assert course["severity"][count] == pytest.approx(np.sort(own)[-50:].mean())
    assert indices.IndexSettings(material="concrete", severity_hits=10).constants == (0.15, 75, 30, 10)


def test_every_specimen_gets_its_figures_and_rows():
    hits = pd.concat(programme([100, 200], seed, rate=1)[0].assign(source=f"B{seed}") for seed in range(7))
    run = tincry.make_run(counted(hits, material="concrete"))
    ratios, phases = tables("cycles", run)
    assert [row[:2] for row in ratios.rows] == [[f"B{seed}", cycle] for seed in range(7) for cycle in "12"]
    assert sum(row[2].value for row in phases.rows) == len(hits)
    assert "7 recordings have 2 load cycles" in " ".join(findings(run))
    assert tincry.plot.cycle_phases(run, Figure().subplots(), page=6).get_title() == "B6"


def test_a_real_beam(real_data):
    columns = {"read.columns.TIME": "time (s)", "read.columns.LOAD_PAC": "load (N)"}
    found = tincry.find_indices(tincry.find_hits(real_data / "concrete-beam", settings=columns, jobs=1))
    table, hits = found.tables["load_cycles"], found.hits.table
    np.testing.assert_allclose(table["peak_load_n"], [1850, 1840, 2750, 2740, 3670, 3660, 4550, 4570, 4930], rtol=0.05)
    labels = hits["load level"].str.extract(r"LL[2-6][AB]_(\w{3})")[0].dropna()
    phases = labels.map({"RIS": "loading", "CON": "hold", "LOW": "unloading"})
    assert (phases == hits["phase"][phases.index]).mean() > 0.9
    # Each level is loaded twice.
    assert table["calm"][0:8:2].is_monotonic_increasing
    assert table["calm"][1:8:2].is_monotonic_increasing


def test_the_users_phase_and_cycle_stay_and_the_figures_take_ours():
    hits = programme(LEVELS, seed=31)[0].assign(phase="wet", cycle=25)
    found = tincry.find_indices(counted(hits).hits)
    table = found.hits.table
    assert (set(table["phase"]), set(table["cycle"]), found.hits.warnings) == ({"wet"}, {25}, ())
    assert table["phase_found"].eq(table["true_phase"]).mean() > 0.95
    lines = tincry.plot.cycle_hits(tincry.make_run(found), Figure().subplots()).lines
    assert len(lines) > 2
    assert lines[0].get_xdata().max() == len(LEVELS)


def test_an_excluded_specimen_has_no_cycles(tmp_path):
    (table := tmp_path / "specimens.csv").write_text("source,exclude\nb,slipped\n")
    hits = pd.concat(programme(LEVELS[:3], seed=seed)[0].assign(source=name) for seed, name in enumerate("ab"))
    found = tincry.find_indices(tincry.find_hits(hits, specimens=table, jobs=1))
    assert found.tables["cycle_totals"]["source"].tolist() == ["a"]


def test_a_gap_in_a_curve_hides_no_cycle():
    assert indices.load_cycles([1], range(6), [0, 5, np.nan, 0, 6, 0])["peak_load"].tolist() == [5, 6]


def test_a_slow_fall_at_yield_is_no_cycle():
    curve_s = np.linspace(0, 480, 4801)
    loads = np.interp(curve_s, [0, 340, 385, 480], [0, 2500, 2150, 2460])
    assert len(tincry.indices.load_cycles([100, 360, 400], curve_s, loads)) == 1


def test_the_noise_is_that_of_numpys_fourth_differences_without_repeats():
    loads = np.random.default_rng(0).normal(100, 3, 200)
    expected = np.median(np.abs(np.diff(loads, 4))) / 0.6745 / np.sqrt(70)
    assert (_noise(np.repeat(loads, np.arange(200) % 3 + 1)), _noise(loads[:49])) == (expected, 0)
