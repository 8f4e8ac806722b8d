"""Variants of the simulated lossy coupon."""

import numpy as np

from tincry.core.settings import overridden
from tincry.simulate import SCENARIOS, Scenario, simulate

_COLUMNS = {"channel": int, "time_s": float, "threshold_db": float, "true_mechanism": str}


def coupon(seed, only=None, changes=None):
    """What `tincry.analyze` takes. `only` names the one mechanism that is left."""
    settings = overridden(SCENARIOS["coupon"].model_dump(), changes or {})
    for stage in settings["stages"].values() if only else ():
        stage["mix"] = {only: 1}
    dataset, acquisition = simulate(Scenario.checked(settings), seed=seed).dataset, settings["acquisition"]
    # As arrays, or each step would simulate the waves anew.
    arrays = {name: dataset.hits[name].to_numpy(kind) for name, kind in _COLUMNS.items()}
    arrays |= {name: acquisition[name] for name in ("rate_hz", "full_scale_v")}
    pretrigger_s = acquisition["pretrigger_samples"] / acquisition["rate_hz"]
    return arrays | {"waveforms": np.array(dataset.waveforms.read()), "pretrigger_s": pretrigger_s}
