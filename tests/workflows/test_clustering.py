import numpy as np
import pandas as pd
import pytest
from drawn import drawn
from signals import two_tones
from sklearn.metrics import adjusted_rand_score

import tincry


def test_joined_sensors_share_their_events_cluster():
    arrays = two_tones(160) | {
        "channel": np.arange(160) // 2 % 2 + 1,
        "time_s": np.arange(160) // 4 + np.arange(160) % 2 / 2,
    }
    run = tincry.analyze(arrays)
    assert (run.summary["clustering"]["events_joined"], len(run.events)) == (80, 80)
    assert adjusted_rand_score(run.hits["kind"], run.hits["cluster"]) == 1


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


@pytest.mark.parametrize("method", ["spectral", "kmeans", "fuzzy", "gaussian-mixture", "kernel-kmeans", "subset-vote"])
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


@pytest.mark.parametrize("changes", [{}, {"prepare.pca": 3}, {"prepare.pca": "all", "prepare.whiten": True}])
def test_every_figure_gives_the_components_the_same_shares(changes):
    arrays = two_tones(160) | {
        "channel": np.arange(160) // 2 % 2 + 1,
        "time_s": np.arange(160) // 4 + np.arange(160) % 2 / 2,
    }
    run = tincry.analyze(arrays, settings=changes | {"figures": "all"})
    shares = run.details["pca_variance"]["share"]
    assert run.summary["clustering"]["explained_variance"] == pytest.approx(shares[:3].tolist())
    assert set(run.details["pca_loadings"]["channel"]) == {1, 2}
    assert "pca-loadings-of-bands" in drawn("features", run)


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
