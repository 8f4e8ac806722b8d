import numpy as np
import pandas as pd
import pytest
from drawn import drawn, tables
from made_runs import MADE_STAGES, made_comparison, made_hits, made_prediction, made_run, made_training

from tincry.report import findings
from tincry.report.sections import SECTIONS, activity, amplitudes, clusters, learning, predictions, scores
from tincry.report.view import View


def compared():
    about = {"task": "classify", "label": "stage", "shown": "spectrum, spectral"}
    run = made_training(command="compare", comparison=about)
    table = made_comparison().details["comparison"].filter(regex="^(?!ari)").assign(balanced_accuracy=0.9)
    run.details.update(comparison=table, comparison_runs=table.assign(seed=1))
    return run


def test_caveats_come_first_and_the_random_split_after_the_headline():
    first, headline, random, *rest = findings(made_training())
    assert first == "One specimen only."
    assert "96.7% (95% interval 94.0% to 98.0%) on 300 hits. Blocks were held out." in headline
    assert headline.endswith("gets 33.3%.")
    assert "99.0%. Such a split is optimistic" in random
    assert "Time alone predicts the labels, as it must where the classes are stages." in rest


def test_time_is_a_confound_unless_the_classes_are_stages():
    run = made_training()
    assert tables(scores, run)[-1].rows[0][-1] == "by design"
    run.summary["model"]["staged"] = False
    assert tables(scores, run)[-1].rows[0][-1] == "yes"
    assert "The time alone predicts 99% of the labels." in findings(run)


def test_an_interval_that_reaches_chance_is_said_to():
    run = made_training()
    run.summary["evaluation"]["interval"] = [0.3, 0.98]
    assert "not shown to do better than guessing" in findings(run)[2]


@pytest.mark.parametrize("make", [made_training, made_prediction, compared])
def test_a_classifiers_report_never_speaks_of_clusters(make):
    run = make()
    run.summary["counts"] |= {"saturated": 2, "left_out": {"no waveform": 1}}
    blocks = [block for _, build in SECTIONS for block in build(View(run))]
    texts = [[getattr(block, part, "") for part in ("caption", "header", "rows")] for block in blocks]
    assert "cluster" not in str([findings(run), texts, [block for block in blocks if isinstance(block, str)]]).lower()


def test_classes_keep_the_models_order():
    [axes] = drawn(scores, made_training())["confusion"]["Label"]
    assert [text.get_text() for text in axes.get_yticklabels()] == MADE_STAGES
    assert [text.get_text() for text in axes.texts[:3]] == ["90", "10", "0"]
    for run, totals in ((made_training(), [100, 100, 100]), (made_prediction(), [90, 110, 100])):
        view = View(run)
        assert [(view.name(key), len(rows)) for key, rows in view.members.items()] == [
            *zip(MADE_STAGES, totals, strict=True)
        ]


def test_two_classes_have_one_discriminant():
    figures = drawn(learning, made_training(["b", "a"]))
    first, second = (patch.get_data().values for patch in figures["lda-projection"]["Hits"][0].patches)
    assert (first[:20].sum(), second[20:].sum()) == (150, 150)
    assert figures["importances"][""][0].get_yticklabels()[0].get_text() == "D3 entropy"


def test_a_mistake_stands_in_the_row_of_its_prediction():
    [axes] = drawn(predictions, made_training())["predictions"][""]
    assert np.round(axes.lines[0].get_ydata()).tolist() == [1] * 10 + [0] * 90


def test_many_unfamiliar_hits_come_before_all_else():
    assert findings(made_prediction(150))[0].startswith("Do not trust these labels: 50%")
    said = findings(made_prediction())
    assert said[0].startswith("The model: LDA, fitted on 300 hits of beam")
    assert "“elastic” 90 (30%)" in said[2]
    assert said[3].startswith("6 hits (2%) are unfamiliar")


def test_spans_have_their_loads_and_unfamiliar_hits_their_own_mark():
    run = made_prediction()
    assert tables(predictions, run)[0].rows[1] == ["Transition: elastic and cracking", "90", "110", "900 to 1,100 N"]
    [axes] = drawn(predictions, run)["predictions-against-load"][""]
    assert axes.lines[-1].get_xdata() == pytest.approx(np.arange(294, 300) * 10)


def test_a_saved_clustering_has_no_fit_to_describe():
    model = made_training().summary["model"] | {"kind": "clustering", "classes": ["1", "2", "3"], "accuracy": None}
    run = made_run(made_hits(), model=model, prediction={"hits": 300, "unfamiliar": 0, "classes": {}})
    run.summary["clustering"].update(applied=True, fitted=None)
    assert "nothing was fitted" in next(clusters.blocks(View(run)))
    assert View(run).keys_of(pd.Series(["3", None])).tolist() == [3, 0]


def test_segments_show_their_event_count_and_no_duration():
    run = made_run(made_hits(20).assign(event_count=3), segments={"count": 20, "length_s": 1})
    assert list(drawn(amplitudes, run)) == ["amplitude-distribution"]
    assert set(drawn(activity, run)["activity"]["Event count"][0].lines[0].get_ydata()) == {3}


def test_classifiers_are_compared_over_folds():
    said = " ".join(findings(compared()))
    assert said.startswith("One specimen only. Of 3 candidates, “spectrum, spectral” predicted “stage” best")
    assert "over 2 folds" in said
    assert "seed" not in said.lower()
