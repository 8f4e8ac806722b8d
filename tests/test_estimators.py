from sklearn.utils.estimator_checks import parametrize_with_checks

from tincry.classify import CLASSIFIERS
from tincry.cluster.spectral import Spectral
from tincry.prepare import BandShares, Preparation, Projection

ESTIMATORS = [BandShares(), Preparation(), Projection(), Spectral(), *(each() for each in CLASSIFIERS)]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)
