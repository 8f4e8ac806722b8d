from sklearn.utils.estimator_checks import parametrize_with_checks

from tincry.cluster import Spectral
from tincry.prepare import BandShares, Preparation

ESTIMATORS = [BandShares(), Preparation(), Spectral()]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)
