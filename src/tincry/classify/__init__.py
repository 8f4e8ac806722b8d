"""Classes learnt from labelled hits."""

from tincry.classify.methods import CLASSIFIERS, make_classifier
from tincry.classify.settings import ClassifySettings

__all__ = ["CLASSIFIERS", "ClassifySettings", "make_classifier"]
