"""The verdict against the path to the sensors, loudness, and single populations."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from continua import continuum
from drawn import drawn, tables
from real_sets import one_depth_at_all_positions
from signals import burst, two_tones

import tincry
from tincry.app.explore.table import HitTable
from tincry.report import findings
from tincry.series.view import View


def outcome(run):
    return run.summary["clustering"]["verdict"], {each["by"] for each in run.summary["confounds"]}


def on_two_sensors(tones, delays_s=0, levels_db=0):
    """Events of these frequencies, with the second sensor later and louder than the first."""
    random, count = np.random.default_rng(0), len(tones)
    peaks = 10 ** (random.uniform(-3.2, -2.5, (count, 1)) + np.outer(np.broadcast_to(levels_db, count), [-1, 1]) / 40)
    waves = [
        burst(hz * random.normal(1, 0.02), peak=peak) for hz, pair in zip(tones, peaks, strict=True) for peak in pair
    ]
    return {
        "waveforms": np.array(waves) + random.normal(0, 3e-6, (2 * count, 1024)),
        "rate_hz": 2e6,
        "channel": np.tile([1, 2], count),
        "time_s": (np.arange(count)[:, None] + np.outer(np.broadcast_to(delays_s, count), [0, 1])).ravel(),
    }


KINDS = np.arange(100) % 2
TONES = np.where(KINDS, 300e3, 100e3)


def test_two_tones_are_clear_and_unexplained():
    assert outcome(tincry.analyze(two_tones(120))) == ("clear", set())


def test_one_source_on_two_unlike_sensors_is_not_clear():
    assert outcome(tincry.analyze(two_tones(120) | {"channel": np.arange(120) % 2 + 1})) == ("weak", {"channel"})


@pytest.mark.parametrize(
    ("path", "causes"),
    [
        ({"delays_s": np.random.default_rng(1).uniform(-60e-6, 60e-6, 100)}, set()),
        ({"delays_s": 20e-6, "levels_db": 4 * KINDS}, set()),
        ({"delays_s": np.where(KINDS, 40e-6, -40e-6)}, {"first_channel", "delay_s"}),
        ({"delays_s": np.where(KINDS, 40e-6, 15e-6)}, {"delay_s"}),
        ({"levels_db": np.where(KINDS, 10, -10)}, {"loudest_channel", "level_difference_db"}),
    ],
)
def test_clusters_that_lie_in_different_places_are_not_clear(path, causes):
    assert outcome(tincry.analyze(on_two_sensors(TONES, **path))) == ("weak" if causes else "clear", causes)


@pytest.mark.parametrize(("gain", "verdict"), [(1, "weak"), (0.2, "clear")])
def test_a_cluster_that_reaches_one_sensor_only_is_a_place_unless_it_is_quieter(gain, verdict):
    arrays, kinds = on_two_sensors(TONES), np.repeat(KINDS, 2)
    arrays["waveforms"] *= np.where(kinds, gain, 1)[:, None]
    heard = (kinds == 0) | (arrays["channel"] == np.arange(200) // 4 % 2 + 1)
    found, causes = outcome(
        tincry.analyze({key: each[heard] if np.ndim(each) else each for key, each in arrays.items()})
    )
    assert (found, "sensors_reached" in causes) == (verdict, verdict == "weak")


def test_the_located_place_is_checked(tmp_path):
    (tmp_path / "sensors.csv").write_text("channel,x_mm\n1,0\n2,400\n")
    arrays = on_two_sensors(TONES, np.where(KINDS, 40e-6, -20e-6))
    assert "place" in outcome(tincry.analyze(arrays, sensors=tmp_path / "sensors.csv", speed_m_per_s=5000))[1]


def test_one_confounded_pair_is_named_beside_a_large_cluster(tmp_path):
    kinds = np.random.default_rng(1).permutation(np.repeat([0, 1, 2], [400, 40, 40]))
    delays = np.choose(kinds, [np.random.default_rng(2).uniform(-60e-6, 60e-6, 480), 30e-6, -30e-6])
    run = tincry.analyze(on_two_sensors(np.choose(kinds, [100e3, 250e3, 450e3]), delays), clusters=3)
    [first] = [each for each in run.summary["confounds"] if each["by"] == "first_channel"]
    assert (run.summary["clustering"]["verdict"], first["pairs"][0]) == ("weak", [2, 3])
    assert "The first sensor alone tells clusters 2 and 3 apart (100% right" in " ".join(findings(run))
    applied = " ".join(findings(tincry.predict(run, on_two_sensors(TONES))))
    assert "Verdict: weak. When the model was fitted" in applied


@pytest.mark.parametrize("spread", [0.1, 1.0])
def test_a_split_that_loudness_makes_is_not_clear_but_a_louder_mechanism_is(spread):
    random, loud = np.random.default_rng(0), np.arange(200) % 2
    peaks, noise = np.where(loud, 30, 1) * random.lognormal(0, spread, 200), random.normal(0, 1e-5, (200, 1024))
    # The weak hits' precursor drowns in the noise, so their onset and their window come later.
    one = burst(400e3, peak=5e-6, onset=100, decay_s=1) + burst(100e3, onset=300)
    run = tincry.analyze({"waveforms": peaks[:, None] * one + noise, "rate_hz": 2e6}, clusters=2)
    assert outcome(run)[0] != "clear"
    assert any(each["reproduced"] for each in run.summary["confounds"]) or outcome(run)[0] == "none"
    two = np.array([burst(100e3), burst(300e3)])[loud]
    verdict, causes = outcome(tincry.analyze({"waveforms": peaks[:, None] * two + noise, "rate_hz": 2e6}))
    assert (verdict, "amplitude_db" in causes) == ("clear", True)


@pytest.mark.parametrize(("median_hz", "sigma"), [(130e3, 0.15), (150e3, 0.2), (180e3, 0.25), (200e3, 0.3)])
def test_damped_sines_of_smoothly_varying_frequency_are_one_population(median_hz, sigma):
    random = np.random.default_rng(0)
    waves = np.array([burst(hz) for hz in median_hz * random.lognormal(0, sigma, 600)])
    run = tincry.analyze({"waveforms": waves + random.normal(0, 3e-6, waves.shape), "rate_hz": 2e6})
    assert outcome(run) == ("none", set())


@pytest.mark.parametrize(
    ("kind", "seed"), [("decay", 1), ("distance", 1), ("loudness", 1), ("plate", 5029), ("wide", 5021)]
)
def test_other_continua_are_not_clear(kind, seed):
    assert outcome(tincry.analyze(continuum(kind, seed)))[0] != "clear"


def test_one_population_is_shown_as_one_unless_clusters_are_asked_for(tmp_path):
    arrays = on_two_sensors(150e3 * np.random.default_rng(0).lognormal(0, 0.03, 150))
    run = tincry.analyze(arrays, out=tmp_path / "run")
    applied = tincry.predict(tmp_path / "run", arrays)
    for each in (run, applied):
        assert (each.summary["clustering"]["verdict"], set(each.hits["cluster"])) == ("none", {1})
        assert (set(each.details["index_totals"]["cluster"]), tables("starts", each)) == ({0}, [])
        assert (View(each).legend([1]), "Cluster 1" in " ".join(findings(each))) == ({}, False)
        assert {"cluster", "predicted"}.isdisjoint(HitTable(each, tmp_path / "run").colourings)
    assert len(drawn("activity", run)["activity"]["Cumulative hits"][0].lines) == 1
    asked = tincry.analyze(arrays, clusters=2)
    assert (set(asked.hits["cluster"]), [row[0] for row in tables("indices", asked)[0].rows]) == ({1, 2}, ["All"])


@pytest.mark.parametrize(
    "name", ["pla-tensile", "pla-series", "pla-series/P90_1.pridb", "pla-series/P90_3.pridb", "pla-tensile/PQ_1.pridb"]
)
@pytest.mark.parametrize("clusters", [None, 3])
def test_the_two_ends_of_a_real_specimen_are_never_clear_or_unnamed(real_data, name, clusters):
    run = tincry.analyze(real_data / name, clusters=clusters)
    named = [pair for each in run.summary["confounds"] if each["voids"] for pair in each["pairs"]]
    shares = pd.crosstab(run.events["cluster"], run.events["first_channel"], normalize="index")
    for first, second in combinations(shares.index, 2):
        if np.maximum(shares.loc[first], shares.loc[second]).sum() / 2 >= 0.8:
            assert [first, second] in named
    assert outcome(run)[0] != "clear"
    found = run.summary["clustering"]
    assert run.details["k_scores"].set_index("k").at[found["k_tried"], "separation"] == found["separation"]


@pytest.mark.parametrize("depth", ["top", "side", "bottom"])
def test_one_depth_at_seven_positions_is_not_clear(real_data, depth):
    verdict, causes = outcome(tincry.analyze(one_depth_at_all_positions(real_data, depth)))
    assert verdict == "none" or (verdict, "delay_s" in causes) == ("weak", True)


def test_places_in_line_beyond_both_sensors_are_not_clear(real_data):
    arrays = one_depth_at_all_positions(real_data, "side")
    beyond = {name: values[arrays["file"] >= 3] if values.ndim else values for name, values in arrays.items()}
    assert outcome(tincry.analyze(beyond))[0] != "clear"


def test_real_kinds_stay_clear(real_data):
    found = tincry.analyze([real_data / "lead-angle" / f"{angle}deg.npz" for angle in (20, 40)]).summary["clustering"]
    assert (found["k"], found["verdict"]) == (2, "clear")
    assert sum(outcome(tincry.analyze(path))[0] == "clear" for path in real_data.glob("source-depth/*.npz")) >= 12
