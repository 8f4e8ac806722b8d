"""How a classifier is trained and tested."""

from typing import Annotated, Any

from pydantic import Field, NonNegativeFloat, PositiveFloat

from tincry.classify.cnn.settings import CnnSettings
from tincry.classify.registry import CLASSIFIERS
from tincry.core.options import Estimator
from tincry.core.settings import Auto, OneOf, Settings


class ClassifySettings(Settings):
    method: Annotated[str | Estimator, OneOf(tuple(CLASSIFIERS), own_has="fit")] = "ensemble"
    """Method of classifying."""
    trees: Annotated[int, Field(ge=1, le=2000)] = 100
    """Trees."""
    penalty: PositiveFloat = 10.0
    """Penalty. The strength of the logistic regression's L2 penalty."""
    shrinkage: Annotated[float, Field(ge=0, le=1)] | Auto = "auto"
    """Shrinkage. How far LDA's covariance is drawn towards a sphere."""
    cnn: CnnSettings = CnnSettings()
    """The CNN."""
    test_share: Annotated[float, Field(ge=0, le=0.9)] = 0
    """Share held out. With one, a single part is held out in place of folds, and the model never learns from it."""
    folds: Annotated[int, Field(ge=2, le=100)] = 10
    """Most folds."""
    gap_s: NonNegativeFloat | Auto = "auto"
    """Gap around held-out times (s). Where blocks of time are held out, training keeps this far from them."""


def make_classifier(settings: ClassifySettings, seed: int) -> Any:
    if isinstance(settings.method, str):
        return CLASSIFIERS[settings.method].made_with({**dict(settings), "random_state": seed})
    from sklearn.base import clone  # It is slow to import.

    own = clone(settings.method)
    return own.set_params(
        **{key: seed for key, value in own.get_params().items() if key.endswith("random_state") and value is None}
    )
