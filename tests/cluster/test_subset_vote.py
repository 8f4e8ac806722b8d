import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from signals import two_tones
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score

import tincry
from tincry.cluster import KMeans, SubsetVote
from tincry.cluster.methods.subset_vote import voted_k
from tincry.cluster.methods.voting import partition_scores, rank_sums
from tincry.report.sections.clusters import subsets
from tincry.series.view import View


def among_noise(k, width, count=300):
    """Clusters at the corners of a triangle or a square, in the features 2 and 5."""
    random = np.random.default_rng(0)
    labels, rows = random.integers(k, size=count), random.normal(size=(count, width))
    angles = 2 * np.pi * (labels + 0.3) / k
    rows[:, [2, 5]] += 6 * np.c_[np.cos(angles), np.sin(angles)]
    return rows / rows.std(axis=0), labels


def test_the_indices_equal_plain_ones():
    rows, labels = among_noise(4, 6, 80)
    labels[0] = 4
    centres = np.array([rows[labels == each].mean(axis=0) for each in range(5)])
    spreads = [np.linalg.norm(rows[labels == each] - centres[each], axis=1).mean() for each in range(5)]
    tou, hubert = pdist(centres).min() / max(spreads), np.corrcoef(pdist(rows), pdist(labels[:, None]) > 0)[0, 1]
    expected = [davies_bouldin_score(rows, labels), tou, silhouette_score(rows, labels), hubert]
    np.testing.assert_allclose(partition_scores(rows, labels, 5), expected, rtol=1e-6)


def test_votes_counted_by_hand():
    scores = np.array([[0.2, 1, 0.5, 0.9], [0.4, 3, 0.7, 0.9], [0.6, 2, 0.6, 0.1]])
    assert rank_sums(scores).tolist() == [1 + 3 + 3 + 1, 2 + 1 + 1 + 1, 3 + 2 + 2 + 3]


@pytest.mark.parametrize("k", [3, 4])
def test_it_finds_the_features_and_their_number_of_clusters_among_noise(k):
    rows, labels = among_noise(k, 130)
    fits = [SubsetVote(each, pool=6, random_state=0).fit(rows) for each in range(2, 7)]
    assert (fits[k - 2].columns_, len(fits[k - 2].subsets_), voted_k(fits)) == ([2, 5], 2**6 - 1 - 6, k)
    assert adjusted_rand_score(labels, fits[k - 2].labels_) > 0.98
    assert adjusted_rand_score(labels, KMeans(k, random_state=0).fit_predict(rows)) < 0.8


def test_a_subset_cannot_be_larger_than_the_pool():
    with pytest.raises(tincry.InputError, match="1 to pool = 3"):
        SubsetVote(pool=3, smallest=4).fit(np.eye(5))


def test_the_features_reach_the_report_and_the_model_is_saved(tmp_path):
    rows, labels = among_noise(3, 8)
    hits = pd.DataFrame(rows, columns=[*"abcdefg", "asl_db"])
    cluster = {"method": "subset-vote", "choose_by": "subsets", "subsets": {"pool": 4}}
    run = tincry.analyze(hits, settings={"features": {"sets": [], "columns": list(hits)}, "cluster": cluster})
    assert (run.summary["clustering"]["k"], run.summary["clustering"]["k_by"]) == (3, "subsets")
    assert adjusted_rand_score(labels, run.hits["cluster"]) > 0.98
    assert next(subsets(View(run))).endswith("alone: c, f.")
    run.save(tmp_path / "run")
    assert "a vote among subsets" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert tincry.predict(tmp_path / "run", hits).hits["cluster"].equals(run.hits["cluster"])


@pytest.mark.parametrize(("pca", "name"), [(0, r"\w+ \(channel [12]\)"), (3, "pc[123]")])
def test_joined_sensors_and_components_are_named(pca, name):
    order = np.arange(160)
    arrays = two_tones(160) | {"channel": order // 2 % 2 + 1, "time_s": order // 4 + order % 2 / 2}
    settings = {"cluster": {"method": "subset-vote", "subsets": {"pool": 3}}, "prepare.pca": pca}
    table = tincry.analyze(arrays, clusters=2, settings=settings).details["feature_subsets"]
    assert table["features"].str.fullmatch(rf"{name}(, {name})+").all()
