"""How a classifier is trained and tested."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from tincry.classify.cnn.settings import CnnSettings
from tincry.settings import Auto, Settings

Classifier = Literal["ensemble", "trees", "logistic", "lda"]


class ClassifySettings(Settings):
    method: Classifier | Literal["cnn"] = "ensemble"
    trees: Annotated[int, Field(ge=1, le=2000)] = 100
    # The strength of the logistic regression's L2 penalty.
    penalty: PositiveFloat = 10.0
    # How far LDA's covariance is drawn towards a sphere.
    shrinkage: Annotated[float, Field(ge=0, le=1)] | Auto = "auto"
    cnn: CnnSettings = CnnSettings()
    # With a share, one part of that size is held out in place of folds, and the model never learns from it.
    test_share: Annotated[float, Field(ge=0, le=0.9)] = 0
    folds: Annotated[int, Field(ge=2, le=100)] = 10
    # Where blocks of time are held out, training keeps this far from them.
    gap_s: NonNegativeFloat | Auto = "auto"
