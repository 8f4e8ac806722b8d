import numpy as np
import pandas as pd
import pytest
from drawn import drawn, tables
from made_runs import made_clustering, made_comparison, made_evidence, made_hits, made_judged, made_run

from tincry.report import findings
from tincry.report.classes import most_different
from tincry.report.sections import activity, clusters, comparison, evidence, features, kernels, maps, starts
from tincry.report.view import View


def judged(verdict="clear", **more):
    hits = made_hits()
    return made_run(hits, made_evidence(hits), clustering=made_judged(hits, verdict, **more))


def test_the_verdict_comes_first_with_what_was_checked():
    assert findings(judged())[:3] == [
        "Verdict: clear. The hits form distinct groups.",
        "The reason.",
        "No other cause was found that alone tells any two clusters apart (checked: file and signal-to-noise ratio).",
    ]


def test_a_confound_qualifies_a_clear_verdict():
    said = findings(judged(confounds=[{"by": "source", "score": 0.97, "accuracy": 0.98, "baseline": 0.34}]))
    assert "need not be kinds of damage" in said[0]
    assert said[2].startswith("The file alone predicts the cluster of 98% of the hits")
    assert "No other cause" not in " ".join(said)


def test_an_arbitrary_split_is_not_described():
    run = judged("none", mixed=12)
    said = " ".join(findings(run))
    assert "split is arbitrary" in said
    assert "Cluster 1" not in said
    assert "between two clusters" not in said
    assert not list(starts.blocks(View(run)))


def test_each_clustering_has_its_own_verdict():
    stored = made_clustering([3, 4], 200, "stored features") | {"verdict": "none"}
    hits = made_hits(400, k=4)
    run = made_run(hits, clustering=made_judged(hits[hits["cluster"] < 3]), stored_clustering=stored)
    assert "Verdict: none. Hits without a waveform: the hits show no distinct groups." in findings(run)
    assert [row[0] for row in tables(starts, run)[0].rows] == ["1", "2"]


def test_joined_events_and_mixed_hits_are_counted():
    run = judged(events_joined=40)
    run.hits["second_cluster"] = np.where(run.hits.index < 30, 1, np.nan)
    said = " ".join(findings(run))
    assert "40 events reached several sensors" in said
    assert "30 hits (10%) lie between two clusters" in said


def test_names_reach_sentences_tables_and_legends():
    run = judged(names={"2": "_$x^$ break"}, named_by="Named by you.")
    assert "Cluster 2 (_$x^$ break) has 100 hits" in " ".join(findings(run))
    assert [row[0] for row in tables(clusters, run)[0].rows] == ["1", "2 (_$x^$ break)", "3"]
    [axes] = drawn(activity, run)["activity-against-load"]["Cumulative hits"]
    assert "Cluster 2 (_$x^$ break)" in [text.get_text() for text in axes.figure.legends[0].get_texts()]


def test_the_null_is_drawn_on_the_scale_of_the_best_split():
    [axes] = drawn(evidence, judged())["evidence"]["Single populations"]
    assert (axes.patches[0].get_data().values.sum(), axes.lines[0].get_xdata()[0]) == (19, 9)
    assert "4 of them split as well" in next(evidence.blocks(View(judged(null_p=5 / 20))))


def test_each_index_has_its_choice_marked():
    table = tables(evidence, judged())[0]
    marks = {table.header[column]: table.rows[row][0] for row, column in table.marked}
    assert marks == {"Separation ↑": "3 (used)", "Davies-Bouldin ↓": "2"}


def test_a_profile_is_its_clusters_median_against_frequency():
    [axes] = drawn(features, judged())["profiles"]["Band, scaled"]
    assert axes.lines[2].get_xdata().tolist() == [100, 150, 200, 250, 300, 350]
    assert axes.lines[2].get_ydata() == pytest.approx([0, 3, 6, 9, 12, 15], abs=0.2)


def test_further_figures_are_offered_or_drawn():
    assert "--set figures=all" in list(features.blocks(View(judged())))[-1]
    assert not drawn(maps, judged())
    run = made_comparison(every_figure=True)
    assert {"distributions", "correlations", "pca-variance", "pca-loadings"} < set(drawn(features, run))
    figures = drawn(maps, run)
    assert list(figures) == ["pca-3d", "tsne", "som"]
    assert len(figures["pca-3d"]["Component 2"][0].lines[-1].get_data_3d()[0]) == 10
    assert drawn(kernels, run)["coa-convergence"]["Fitness"][0].lines[-1].get_ydata().tolist() == [1.5, 2.5, 3]
    assert [row[2] for row in tables(kernels, run)[0].rows] == ["σ = 0.3", "degree 2, offset 1"]


def test_an_outlier_does_not_make_a_feature_differ():
    keys = np.arange(100) % 2
    table = pd.DataFrame({"outlier": np.r_[1e9, np.arange(99)], "constant": 1.0, "telling": keys * 0.01})
    assert most_different(table, keys, 1) == ["telling"]


@pytest.mark.parametrize(("p_value", "words"), [(0.002, "test tells it from the best"), (0.3, "does not tell")])
def test_a_comparison_opens_with_the_winner(p_value, words):
    said = findings(made_comparison(p_value=p_value))
    assert "“spectrum, spectral” matched “kind” best: accuracy 96.7%" in said[0]
    assert "6.7 percentage points behind" in said[2]
    assert words in said[2]


def test_without_labels_no_candidate_wins():
    said = " ".join(findings(made_comparison(labelled=False)))
    assert "2 of 3 are stable" in said
    assert "as 1 of the other 2: “spectrum, k-means”" in said
    assert "do not compare between feature sets" in said
    assert list(drawn(comparison, made_comparison(labelled=False))) == ["comparison", "agreement"]


def test_the_confusion_matrix_has_labels_as_rows():
    figures = drawn(comparison, made_comparison())
    [axes] = figures["confusion"]["Label"]
    names = [text.get_text() for text in axes.get_yticklabels()]
    assert names == [text.get_text() for text in axes.get_xticklabels()]
    cells = {tuple(names[place] for place in text.get_position()[::-1]): text.get_text() for text in axes.texts}
    assert (cells["pull-out", "matrix"], cells["matrix", "pull-out"], cells["matrix", "matrix"]) == ("10", "0", "90")
    [profile] = figures["confused-profiles"]["Band, scaled"]
    assert profile.lines[-1].get_ydata() == pytest.approx(range(6), abs=0.5)
