from functools import cache

import numpy as np
import pytest
from drawn import blocks, drawn, tables
from made_runs import BY_FREQUENCY, STAGES, made_hits, predicted, staged_hits, three_kinds, trained

import tincry
from tincry.report import findings
from tincry.report.sections import SECTIONS
from tincry.series.overview import viewed


@cache
def compared():
    hits, stages = staged_hits()
    grid = {"task": "classify", "classifiers": ["lda", "logistic"], "features": ["recipe"], "pca": [0]}
    return tincry.compare(hits, stages=stages, settings=BY_FREQUENCY | {"compare": grid})


def test_the_headline_comes_before_the_random_split():
    headline, *rest = findings(trained())
    assert "The held-out accuracy is 96.7% (95% interval" in headline
    assert "on 300 hits. Unbroken blocks of time were held out" in headline
    assert headline.endswith("gets 33.3%.")
    assert any("Such a split is optimistic" in each for each in rest)
    assert "Time alone predicts the labels, as it must where the classes are stages." in rest


def test_time_is_a_confound_unless_the_classes_are_stages():
    assert {row[0]: row[-1] for row in tables("scores", trained())[-1].rows}["Time"] == "by design"
    run = tincry.train(staged_hits()[0].assign(kind=np.repeat(STAGES, 100)), label="kind", settings=BY_FREQUENCY)
    assert {row[0]: row[-1] for row in tables("scores", run)[-1].rows}["Time"] == "yes"
    assert any(each.startswith("The time alone predicts") for each in findings(run))


def test_an_interval_that_reaches_chance_is_said_to():
    hits = made_hits(k=1).assign(kind=np.random.default_rng(0).choice(["a", "b"], 300))
    run = tincry.train(hits, label="kind", method="lda", settings=BY_FREQUENCY)
    assert "So the model is not shown to do better than guessing." in findings(run)


@pytest.mark.parametrize("make", [trained, predicted, compared])
def test_a_classifiers_report_never_speaks_of_clusters(make):
    run = make()
    found = [block for title, build in SECTIONS if title != "Settings" for block in build(viewed(run))]
    texts = [[getattr(block, part, "") for part in ("caption", "header", "rows")] for block in found]
    assert "cluster" not in str([findings(run), texts, [block for block in found if isinstance(block, str)]]).lower()


def test_classes_keep_the_models_order():
    [axes] = drawn("scores", trained())["confusion"]["Label"]
    assert [text.get_text() for text in axes.get_yticklabels()] == STAGES
    assert [text.get_text() for text in axes.texts[:3]] == ["90", "10", "0"]
    assert trained().details["clusters"]["hits"].tolist() == [100, 100, 100]
    assert predicted().details["clusters"]["hits"].tolist() == [90, 110, 100]


def test_two_classes_have_one_discriminant():
    figures = drawn("learning", trained(("b", "a")))
    assert [patch.get_data().values.sum() for patch in figures["lda-projection"]["Hits"][0].patches] == [150, 150]
    assert figures["importances"][""][0].get_yticklabels()[0].get_text() == "Peak frequency"


def test_a_mistake_stands_in_the_row_of_its_prediction():
    [axes] = drawn("predictions", trained())["predictions"][""]
    assert np.round(axes.lines[0].get_ydata()).tolist() == [1] * 10 + [0] * 90


def test_many_unfamiliar_hits_come_before_all_else():
    assert findings(predicted(150))[0].startswith("Do not trust these labels: 5")
    said = findings(predicted())
    assert said[0].startswith("The model: LDA, fitted on 300 hits of beam")
    assert "“elastic” 90 (30%)" in said[2]
    assert said[3].startswith(f"{predicted().hits['unfamiliar'].sum()} hits (")


def test_spans_have_their_loads_and_unfamiliar_hits_their_own_mark():
    run = predicted()
    assert ["elastic", "10", "100", "100 to 1,000 N"] in tables("predictions", run)[0].rows
    [axes] = drawn("predictions", run)["predictions-against-load"][""]
    assert axes.lines[-1].get_xdata()[-6:] == pytest.approx(np.arange(294, 300) * 10)


def test_a_saved_clustering_has_no_fit_to_describe():
    assert "nothing was fitted" in blocks("clusters", tincry.predict(three_kinds(), made_hits()))[0]


def test_segments_show_their_event_count_and_no_duration():
    signal = np.where(np.arange(20_000) % 250 == 9, 0.1, 0.0)
    settings = {"segment.length_s": 0.01, "detect.floating": False}
    run = tincry.make_run(tincry.find_hits(signal, rate_hz=1e5, threshold_db=80, settings=settings))
    assert list(drawn("amplitudes", run)) == ["amplitude-distribution"]
    assert set(drawn("activity", run)["activity"]["Event count"][0].lines[0].get_ydata()) == {4}


def test_classifiers_are_compared_over_folds():
    said = " ".join(findings(compared()))
    assert said.startswith("The best of 2 candidates was picked on these same folds")
    assert "over 5 folds" in said
    assert "seed" not in said.lower()
