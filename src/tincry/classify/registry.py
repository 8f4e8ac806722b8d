"""The classifiers. A new one is a class in `methods/`, and a line here. Models are stored under these names."""

from tincry.core.settings import Method

CLASSIFIERS = {
    "ensemble": Method("trees + logistic", "tincry.classify.methods.ensemble:Ensemble"),
    "trees": Method("extra trees", "tincry.classify.methods.trees:Trees"),
    "logistic": Method("logistic regression", "tincry.classify.methods.linear:Logistic"),
    "lda": Method("LDA", "tincry.classify.methods.linear:Lda"),
    "cnn": Method("the wavelet CNN", "tincry.classify.cnn.pipeline:CnnPipeline", is_compared=False),
}
