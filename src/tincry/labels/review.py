"""The hits whose labels are most worth a second look."""

import numpy as np
import pandas as pd

from tincry.prepare.space import event_numbers


def to_review(hits: pd.DataFrame, by_event: bool) -> dict[str, np.ndarray]:
    """Positions of hits, one for each event if those share a prediction, and the most pressing first.

    `doubtful` are all that have a prediction. `disagreed` have another label, and there the model's certainty counts.
    """
    events, confidence = event_numbers(hits, by_event), hits["confidence"].to_numpy(float)
    rows = np.flatnonzero(np.isfinite(confidence))
    rows = rows[np.argsort(confidence[rows], kind="stable")]
    labels = hits.reindex(columns=["label"])["label"]
    differs = (labels.notna() & (labels.astype("str") != hits["predicted"].astype("str"))).to_numpy()
    found = {"doubtful": rows, "disagreed": rows[differs[rows]][::-1]}
    return {kind: own[~pd.Index(events[own]).duplicated()] for kind, own in found.items()}


def fellows(hits: pd.DataFrame, row: int, by_event: bool) -> np.ndarray:
    """The positions of the hits that share a prediction with this one, and so should share its label."""
    events = event_numbers(hits, by_event)
    return np.flatnonzero(events == events[row])
