"""The list of classifiers."""

from tincry.classify.base import ArrayClassifier
from tincry.classify.ensemble import Ensemble
from tincry.classify.linear import Lda, Logistic
from tincry.classify.settings import ClassifySettings
from tincry.classify.trees import Trees

CLASSIFIERS = (Ensemble, Trees, Logistic, Lda)


def make_classifier(settings: ClassifySettings, seed: int) -> ArrayClassifier:
    methods = {
        "ensemble": Ensemble(settings.trees, settings.penalty, seed),
        "trees": Trees(settings.trees, seed),
        "logistic": Logistic(settings.penalty),
        "lda": Lda(settings.shrinkage),
    }
    return methods[settings.method]
