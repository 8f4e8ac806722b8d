import numpy as np
import pandas as pd
import pytest
from signals import burst, two_tones
from sklearn.metrics import adjusted_rand_score

import tincry


def confounds(run):
    return [each["by"] for each in run.summary["confounds"]]


def test_two_tones_are_clear_and_unexplained():
    run = tincry.analyze(two_tones(120))
    assert (run.summary["clustering"]["verdict"], confounds(run)) == ("clear", [])


def test_one_source_on_two_unlike_sensors_is_explained_by_the_channel():
    arrays = two_tones(120)
    assert confounds(tincry.analyze(arrays | {"channel": np.arange(120) % 2 + 1})) == ["channel"]


def test_joined_sensors_share_their_events_cluster():
    arrays = two_tones(160) | {
        "channel": np.arange(160) // 2 % 2 + 1,
        "time_s": np.arange(160) // 4 + np.arange(160) % 2 / 2,
    }
    run = tincry.analyze(arrays)
    assert (run.summary["clustering"]["events_joined"], len(run.events)) == (80, 80)
    assert adjusted_rand_score(run.hits["kind"], run.hits["cluster"]) == 1


def test_a_split_that_loudness_makes_is_not_clear_but_a_louder_mechanism_is():
    random, loud = np.random.default_rng(0), np.arange(120) % 2
    peaks, noise = np.where(loud, 30, 1) * random.lognormal(0, 0.1, 120), random.normal(0, 1e-5, (120, 1024))
    # The weak hits' precursor drowns in the noise, so their onset and their window come later.
    one = burst(400e3, peak=5e-6, onset=100, decay_s=1) + burst(100e3, onset=300)
    run = tincry.analyze({"waveforms": peaks[:, None] * one + noise, "rate_hz": 2e6})
    assert (run.summary["clustering"]["verdict"], "amplitude_db" in confounds(run)) == ("weak", True)
    two = np.array([burst(100e3), burst(300e3)])[loud]
    run = tincry.analyze({"waveforms": peaks[:, None] * two + noise, "rate_hz": 2e6})
    assert (run.summary["clustering"]["verdict"], "amplitude_db" in confounds(run)) == ("clear", True)


def test_a_hit_between_two_clusters_is_told():
    values = np.r_[np.random.default_rng(0).normal(np.arange(200) % 2 * 10, 1), 5]
    changes = {"features": {"sets": [], "columns": ["asl_db"]}, "cluster.method": "fuzzy"}
    hits = tincry.analyze(pd.DataFrame({"asl_db": values}), clusters=2, settings=changes).hits
    assert hits["second_cluster"].notna().tolist() == [False] * 200 + [True]
    assert hits["cluster_confidence"].iloc[-1] < 0.6 < hits["cluster_confidence"].iloc[:-1].min()


def test_names_by_rule_and_by_number():
    rules = {"naming.rules": [{"name": "matrix", "high_hz": 150e3}, {"name": "late", "high_hz": 160e3}]}
    run = tincry.analyze(two_tones(), clusters=2, settings=rules)
    assert dict(zip(run.hits["kind"], run.hits["mechanism"], strict=True)) == {"low": "matrix", "high": "unknown"}
    run = tincry.analyze(two_tones(), clusters=2, settings=rules | {"naming.names.2": "fibre"})
    assert run.summary["clustering"]["names"] == {"1": "matrix", "2": "fibre"}
    with pytest.raises(tincry.InputError, match="names cluster 3"):
        tincry.analyze(two_tones(), clusters=2, settings={"naming.names.3": "fibre"})


def test_the_break_can_be_kept_out_of_the_fit():
    arrays = two_tones(100) | {"time_s": np.r_[np.arange(40) * 5.0, 250 + np.arange(60) / 100]}
    found = tincry.analyze(arrays, settings={"cluster.before_break": True}).summary["clustering"]
    assert (found["fitted"], found["assigned"]) == (40, 100)


@pytest.mark.parametrize("method", ["spectral", "kmeans", "fuzzy", "gaussian-mixture", "kernel-kmeans"])
def test_constants_gaps_and_copies_give_no_nan(method):
    table = pd.DataFrame({"amplitude_db": np.arange(60) % 3 * 10.0, "duration_s": 1e-3, "counts": np.nan})
    table.loc[::7, "amplitude_db"] = np.nan
    hits = tincry.analyze(table, clusters=3, settings={"cluster.method": method}).hits
    assert hits[["cluster", "cluster_confidence"]].notna().all(axis=None)


@pytest.mark.parametrize("recipe", ["composite-mechanisms", "coa-kernel-kmeans"])
def test_the_papers_recipes_run_with_every_figure(recipe, tmp_path):
    run = tincry.analyze(
        two_tones(), recipe=recipe, clusters=2, settings={"cluster.coa.iterations": 2}, out=tmp_path / "run"
    )
    assert {"som", "correlations", "pca_loadings"} <= run.details.keys()
    assert ("coa_kernels" in run.details) == (recipe == "coa-kernel-kmeans")
    assert run.hits["cluster"].nunique() == 2


def test_compare_scores_every_candidate_against_the_labels(tmp_path):
    grid = {"compare": {"methods": ["kmeans", "spectral"], "features": ["recipe", "loudness"], "seeds": 6, "pca": [0]}}
    grid["compare"]["variants"] = {"loudness": {"sets": [], "columns": ["amplitude_db"]}}
    run = tincry.compare(two_tones(), label="kind", settings=grid, out=tmp_path / "run")
    table = run.details["comparison"].set_index("candidate")
    assert table.loc["kmeans on spectrum", ["accuracy", "accuracy sd", "f1:low"]].tolist() == [1, 0, 1]
    assert table.at["kmeans on loudness", "accuracy"] < 0.7
    assert table.at["kmeans on loudness", "p_value"] < 0.05
    assert run.details["confusion"]["count"].tolist() == [30, 30]


def test_compare_without_labels_gives_stability_and_agreement():
    run = tincry.compare(two_tones(), settings={"compare.seeds": 2, "compare.methods": ["spectral", "fuzzy"]})
    assert run.summary["comparison"]["shown"] == "spectral on spectrum"
    assert run.details["agreement"].set_index("candidate").at["fuzzy on spectrum", "spectral on spectrum"] == 1
    with pytest.raises(tincry.InputError, match="Did you mean 'kind'"):
        tincry.compare(two_tones(), label="kinds")


@pytest.mark.parametrize(("kind", "target"), [("mounting", 0.90), ("position", 0.88)])
def test_source_depth(real_data, kind, target):
    tables = [tincry.analyze(path, clusters=3).hits for path in sorted(real_data.glob(f"source-depth/{kind}*"))]
    assert np.mean([adjusted_rand_score(hits["depth"], hits["cluster"]) for hits in tables]) >= target


def test_two_lead_angles_are_two_clear_clusters(real_data):
    found = tincry.analyze([real_data / "lead-angle" / f"{angle}deg.npz" for angle in (20, 40)]).summary["clustering"]
    assert (found["k"], found["verdict"]) == (2, "clear")
