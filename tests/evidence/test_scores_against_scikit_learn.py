import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tincry.evidence.matching import adjusted_rand, label_scores, matched_labels
from tincry.evidence.validity import Compactness


@pytest.mark.parametrize(
    ("size", "classes", "clusters"), [(1, 1, 1), (5, 1, 3), (40, 3, 2), (40, 2, 5), (300_000, 3, 3)]
)
def test_scores_against_labels(size, classes, clusters):
    random = np.random.default_rng(size)
    codes = random.integers(classes, size=size)
    found = np.where(random.random(size) < 0.6, codes % clusters, random.integers(clusters, size=size)) + 4
    assert adjusted_rand(codes, found) == pytest.approx(metrics.adjusted_rand_score(codes, found), abs=1e-12)
    labels, found = np.array(list("abc"))[codes[:100]], found[:100]
    predicted, scores = pd.Series(found).map(matched_labels(labels, found)).to_numpy(str), label_scores(labels, found)
    each_f1 = metrics.f1_score(labels, predicted, labels=np.unique(labels), average=None, zero_division=0)
    expected = [np.mean(predicted == labels), metrics.adjusted_rand_score(labels, found), *each_f1]
    assert list(scores.values()) == pytest.approx(expected)


@pytest.mark.parametrize("labels", [np.arange(30) % 3, np.arange(30) // 10, np.r_[7, np.zeros(29, int)]])
def test_compactness_with_copies_and_a_cluster_of_one(labels):
    rows = np.random.default_rng(0).normal(np.arange(30)[:, None] // 10 * 3 + 100, 1, (30, 4))
    rows[1:6] = rows[1]
    scorers = metrics.silhouette_score, metrics.davies_bouldin_score, metrics.calinski_harabasz_score
    assert list(Compactness(rows).of(labels).values()) == pytest.approx([each(rows, labels) for each in scorers], 1e-5)
