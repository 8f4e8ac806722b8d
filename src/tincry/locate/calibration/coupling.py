"""Sensors that hear the known breaks much worse than the others do."""

import numpy as np
import pandas as pd

from tincry.core.columns import floats
from tincry.hits.table import Hits

# Sound sensors of one kind differ by a few decibels.
_WEAK_DB = 8
_FEWEST_BREAKS = 3


def weak_sensors(
    hits: Hits, event_ids: pd.Index, channels: np.ndarray, travel_s: np.ndarray, gains: pd.DataFrame
) -> dict[int, str]:
    """By channel, what shows it. `travel_s` is events × channels, and `gains` are those of the attenuation."""
    table = hits.all[hits.all["selected"] & hits.all["event_id"].isin(event_ids)]
    # Without amplitudes it still shows which sensors heard a break.
    table = table[["event_id", "channel"]].assign(level=np.nan_to_num(floats(table, "amplitude_db")))
    levels = table.pivot_table("level", "event_id", "channel", "max").reindex(index=event_ids, columns=channels)
    lacks_db = gains["gain_db"].median() - gains["gain_db"]
    lacks_db, found = lacks_db[lacks_db - 2 * gains["gain_error_db"] > _WEAK_DB / 2], {}
    for sensor, channel in enumerate(channels):
        # Whatever the loss, and however many hits are clipped, a nearer sensor should not read less.
        farther = levels.where(travel_s > travel_s[:, [sensor]]).dropna(how="all").median(axis=1)
        own = levels[channel][farther.index]
        under_db = (farther - own).median() if own.count() >= _FEWEST_BREAKS else 0
        if len(own) >= _FEWEST_BREAKS and own.isna().mean() > 0.5:
            found[int(channel)] = f"missed {own.isna().sum():,} of the {len(own):,} breaks that farther sensors heard"
        elif (lack_db := lacks_db.get(channel, 0)) >= _WEAK_DB:
            found[int(channel)] = f"reads {lack_db:.0f} dB less than the others at the same distance"
        elif under_db >= _WEAK_DB:
            found[int(channel)] = f"reads {under_db:.0f} dB less than sensors that are farther from the breaks"
    return found
