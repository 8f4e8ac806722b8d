"""How features are prepared."""

from typing import Literal

from tincry.settings import Settings


class PrepareSettings(Settings):
    # Take the logarithm of features that are never negative and have a long upper tail.
    log: bool = True
    scale: Literal["standard", "min-max", "none"] = "standard"
