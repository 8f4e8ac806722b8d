from sklearn.utils.estimator_checks import parametrize_with_checks

from tincry.classify.registry import CLASSIFIERS
from tincry.cluster.methods.spectral import Spectral
from tincry.prepare.bands import BandShares
from tincry.prepare.preparation import Preparation
from tincry.prepare.projection import Projection

ESTIMATORS = [
    BandShares(),
    Preparation(),
    Projection(),
    Spectral(),
    *(each.estimator() for each in CLASSIFIERS.values() if each.is_compared),
]


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_contract(estimator, check):
    check(estimator)
