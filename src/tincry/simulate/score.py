"""Detected hits against the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tincry.core.errors import InputError


@dataclass(frozen=True)
class DetectionScore:
    """How well a detection found the true arrivals. `score_detection` makes it.

    Attributes:
        arrivals: The truth with two more columns: `found` (it has a hit of its own) and `merged` (it has none, but
            falls within another's hit).
        false_hits: The hits that no arrival accounts for.

    Examples:
        >>> import pandas as pd
        >>> from tincry.simulate import score_detection
        >>> truth = pd.DataFrame({"channel": 1, "time_s": [1.0, 2.0], "amplitude_db": [65, 45]})
        >>> score = score_detection(pd.DataFrame({"channel": [1], "time_s": [1.0]}), truth)
        >>> score.found_share(), score.found_share(min_db=60)
        (0.5, 1.0)
        >>> score.by_amplitude(bin_db=10)["found_share"].to_dict()
        {40: 0.0, 60: 1.0}
    """

    arrivals: pd.DataFrame
    false_hits: pd.DataFrame

    def found_share(self, min_db: float = -np.inf, *, count_merged: bool = False) -> float:
        """Give the share of the arrivals that were found.

        Args:
            min_db: Only arrivals at least this loud count, in dB. By default, all do.
            count_merged: Whether an arrival within another's hit counts as found.

        Returns:
            The share, from 0 to 1, or NaN if no arrival is so loud.
        """
        loud = self.arrivals[self.arrivals["amplitude_db"] >= min_db]
        return float((loud["found"] | (loud["merged"] & count_merged)).mean())

    def by_amplitude(self, bin_db: float = 3.0) -> pd.DataFrame:
        """Show how the share that was found depends on amplitude.

        Args:
            bin_db: The width of each bin of amplitude, in dB.

        Returns:
            The count of `arrivals`, `found_share` and `merged_share`, indexed by the lower edge of each bin in dB.
        """
        groups = self.arrivals.groupby(self.arrivals["amplitude_db"] // bin_db * bin_db)
        return groups.agg(arrivals=("found", "size"), found_share=("found", "mean"), merged_share=("merged", "mean"))


def score_detection(
    hits: pd.DataFrame, truth: pd.DataFrame, *, early_s: float = 10e-6, late_s: float = 500e-6
) -> DetectionScore:
    """Check a detection against the truth: pair the hits of one recording with its arrivals.

    Pairs are one to one on each channel. A hit takes the loudest free arrival that is near enough in time.

    Args:
        hits: A table with `channel` and `time_s`. Merged arrivals can be told only if it has `duration_s` too.
        truth: A table with `channel`, `time_s` and `amplitude_db`, such as a simulation's `truth`.
        early_s: The most by which a hit may come before its arrival, in seconds.
        late_s: The most by which a hit may come after its arrival, in seconds.

    Returns:
        Which arrivals were found, and which hits are false.

    Examples:
        >>> import pandas as pd
        >>> from tincry.simulate import score_detection
        >>> truth = pd.DataFrame({"channel": 1, "time_s": [1.0, 2.0], "amplitude_db": [65, 45]})
        >>> score = score_detection(pd.DataFrame({"channel": 1, "time_s": [1.0001, 3.0]}), truth)
        >>> score.arrivals["found"].tolist(), score.false_hits["time_s"].tolist()
        ([True, False], [3.0])
    """
    _require(hits, "hits", ("channel", "time_s"))
    _require(truth, "truth", ("channel", "time_s", "amplitude_db"))
    hits, truth = hits.sort_values("time_s"), truth.sort_values("time_s")
    times, amplitudes, channels = (truth[name].to_numpy() for name in ("time_s", "amplitude_db", "channel"))
    found, covered = np.zeros((2, len(truth)), bool)
    false = np.ones(len(hits), bool)
    durations = hits["duration_s"].fillna(0) if "duration_s" in hits else np.zeros(len(hits))
    for row, (channel, time, duration) in enumerate(zip(hits["channel"], hits["time_s"], durations, strict=True)):
        near = np.arange(np.searchsorted(times, time - late_s), np.searchsorted(times, time + early_s, "right"))
        free = near[(channels[near] == channel) & ~found[near]]
        if len(free):
            found[free[amplitudes[free].argmax()]] = True
            false[row] = False
        within = slice(*np.searchsorted(times, [time, time + duration]))
        covered[within] |= channels[within] == channel
    return DetectionScore(truth.assign(found=found, merged=covered & ~found), hits[false])


def _require(table: pd.DataFrame, name: str, columns: tuple[str, ...]) -> None:
    for column in columns:
        if column not in table:
            raise InputError(f"The {name} table has no column {column!r}. Scoring needs {', '.join(columns)}.")
