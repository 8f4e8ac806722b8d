"""The classifiers. A new one is a class in `methods/`, and a line here. Models are stored under these names."""

from tincry.classify.cnn.pipeline import CnnPipeline
from tincry.classify.methods.ensemble import Ensemble
from tincry.classify.methods.linear import Lda, Logistic
from tincry.classify.methods.trees import Trees
from tincry.core.settings import Method

CLASSIFIERS = {
    "ensemble": Method("trees + logistic", Ensemble),
    "trees": Method("extra trees", Trees),
    "logistic": Method("logistic regression", Logistic),
    "lda": Method("LDA", Lda),
    "cnn": Method("the wavelet CNN", CnnPipeline, is_compared=False),
}
