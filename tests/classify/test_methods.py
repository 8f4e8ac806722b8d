import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from tincry.classify.methods.linear import Lda, Logistic, discriminants
from tincry.classify.methods.trees import Trees
from tincry.classify.stages import stage_spans


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Lda(0), LinearDiscriminantAnalysis(solver="lsqr")),
        (Logistic(2), LogisticRegression(C=0.5, tol=1e-3)),
        (Trees(20, 3), ExtraTreesClassifier(20, random_state=3)),
    ],
)
def test_plain_arrays_predict_as_scikit_learn_does(ours, theirs, classes):
    rows, labels = make_classification(400, 8, n_informative=6, n_redundant=0, n_classes=classes, random_state=0)
    mine, peer = (each.fit(rows[:300], labels[:300]).predict_proba(rows[300:]) for each in (ours, theirs))
    np.testing.assert_allclose(mine, peer, atol=1e-6)


@pytest.mark.parametrize("classifier", [Trees(10, 0), Logistic(2)])
def test_replacing_each_column_is_as_predicting_with_it_replaced(classifier):
    rows, labels = make_classification(200, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=0)
    tested, others = rows[150:], rows[:50]
    found = classifier.fit(rows[:150], labels[:150]).probabilities_with_each_replaced(tested, others)
    plain = [classifier.predict_proba(np.where(np.arange(5) == each, others, tested)) for each in range(5)]
    np.testing.assert_allclose(found, plain, atol=1e-12)


def test_the_discriminants_are_fishers():
    rows, labels = make_classification(3000, 6, n_informative=5, n_redundant=0, n_classes=3, random_state=0)
    peer = LinearDiscriminantAnalysis().fit_transform(rows, labels)
    assert np.abs(np.diag(np.corrcoef(discriminants(rows, labels).T, peer.T)[:2, 2:])).min() > 0.999


def test_alternation_is_a_transition_but_a_step_and_a_stray_are_not():
    labels = np.array(list("a" * 200 + "b" * 200 + "bc" * 50 + "c" * 200), object)
    labels[[50, 300]] = "c"
    spans = stage_spans(np.arange(700.0), labels)
    assert (spans["label"] + spans["other"].fillna("")).tolist() == ["a", "b", "bc", "c"]
    np.testing.assert_allclose(spans["start_s"], [0, 200, 400, 500], atol=4)
