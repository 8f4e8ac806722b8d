"""Recordings whose known breaks belong to another set-up."""

import numpy as np
import pandas as pd

from tincry.locate.calibration.breaks import Breaks, centred
from tincry.locate.calibration.fitting import Rays, speed_fit
from tincry.locate.placing import WORST_RESIDUAL
from tincry.locate.travel.model import TravelModel

_TRIED_ALONE = 8
# A recording is a stranger if at most this share of its breaks fit a speed that fits most of another's.
_STRANGER, _MOST = 0.1, 0.5


def misfitting_sources(breaks: Breaks, geometry: TravelModel, sources: np.ndarray) -> list[str]:
    """`sources` are the breaks'."""
    if len(names := pd.Series(sources).value_counts().index) == 1:
        return []
    offsets, arrivals = Rays(geometry, breaks.points).offsets, breaks.arrivals

    def fits(own: Breaks) -> pd.Series:
        """Whether each of all the breaks fits the speed of these."""
        if not (fitted := speed_fit(Rays(geometry, own.places), own.times_s, own.weights)):
            return pd.Series(False, sources)
        late = centred(arrivals.times_s - fitted.law.times(offsets), arrivals.weights > 0)
        misses = np.sqrt(np.nansum(late**2, axis=1) / (arrivals.hits - 1))
        return pd.Series(misses <= WORST_RESIDUAL * geometry.span_m / fitted.law.slowest, sources)

    if (joint := fits(breaks)).groupby(level=0).mean().min() > _MOST:
        return []
    # Strangers may have spoilt the joint fit, so each recording gets a try by itself.
    tries = [joint, *(fits(breaks[sources == name]) for name in names[:_TRIED_ALONE])]
    shares = max(tries, key=np.sum).groupby(level=0).mean()
    return list(shares.index[shares <= _STRANGER]) if shares.max() > _MOST else []
