import numpy as np
import pandas as pd
from made_runs import BY_FREQUENCY, made_hits
from signals import two_tones

import tincry
from tincry.labels.readiness import readiness
from tincry.labels.review import fellows, to_review

QUICK = {"classify.method": "lda", "features.sets": ["spectrum"]}


def test_unlabelled_hits_get_what_predict_would_say_and_leave_the_scores_alone():
    hits = made_hits(90)
    hits["kind"] = pd.Series(np.array(list("abc"))[hits.index % 3]).where(hits.index < 60)
    options = {"label": "kind", "method": "lda", "settings": BY_FREQUENCY}
    run, columns = tincry.train(hits, **options), ["predicted", "confidence", "unfamiliar"]
    pd.testing.assert_frame_equal(run.hits[columns][60:], tincry.predict(run, hits).hits[columns][60:])
    assert run.hits["left_out"][60:].eq("no label").all()
    alone = tincry.train(hits[:60], **options)
    assert run.summary["evaluation"] == alone.summary["evaluation"]
    assert run.hits["confidence"][:60].equals(alone.hits["confidence"])


def test_unlabelled_hits_that_the_model_cannot_take_do_not_stop_its_training():
    slow = {key: value for key, value in two_tones(6, rate_hz=4e5).items() if key != "kind"}
    run = tincry.train([two_tones(20), slow], label="kind", settings=QUICK)
    assert run.hits["predicted"].notna().tolist() == [True] * 20 + [False] * 6
    assert any("without a label got no prediction" in each for each in run.summary["warnings"])


def test_review_takes_an_event_once_with_the_doubtful_and_the_surest_disagreements_first():
    hits = pd.DataFrame(
        {
            "event_id": [1, 1, 2, None, None, None],
            "label": ["a", "a", None, "a", "b", "a"],
            "predicted": ["b", "b", "a", "b", "b", None],
            "confidence": [0.7, 0.7, 0.5, 0.9, 0.6, None],
        }
    )
    assert {kind: rows.tolist() for kind, rows in to_review(hits, True).items()} == {
        "doubtful": [2, 4, 0, 3],
        "disagreed": [3, 1],
    }
    assert len(to_review(hits, False)["doubtful"]) == 5
    assert [fellows(hits, *each).tolist() for each in ((1, True), (1, False), (3, True))] == [[0, 1], [1], [3]]


def test_what_is_missing_is_named():
    hits = pd.DataFrame({"source": list("p" * 40 + "q" * 40), "event_id": np.arange(80) // 2, "selected": True})

    def found(text):
        return readiness(hits, pd.Series([*text.ljust(80)]).replace(" ", None))

    assert "No hit" in found("").obstacle and "only one class" in found("aaaa").obstacle
    assert "'b' has only one member" in found("aaaabb").obstacle
    assert "one recording" in found("aaaabbbb").advice[-1] and found("aaaabbbb").unlabelled == 72
    few, confined = found("a" * 44 + "b" * 36).advice
    assert "Label more of “b”." in few and "Only one recording has “b”." in confined
    assert not found("aabb" * 20).advice
    assert found("aabb" * 20).classes.values.tolist() == [["a", 40, 20, 2, 0], ["b", 40, 20, 2, 0]]
