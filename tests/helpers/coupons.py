"""Variants of the simulated lossy coupon."""

from tincry.core.settings import overridden
from tincry.simulate import SCENARIOS, Scenario, simulate


def coupon(seed, only=None, changes=None):
    """What `tincry.analyze` takes. `only` names the one mechanism that is left."""
    settings = overridden(SCENARIOS["coupon"].model_dump(), changes or {})
    for stage in settings["stages"].values() if only else ():
        stage["mix"] = {only: 1}
    return simulate(Scenario.checked(settings), seed=seed).dataset
