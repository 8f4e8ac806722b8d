"""Files that grow between two looks of a watch."""

import numpy as np
import pandas as pd


def growing(path, content, pieces):
    """Cut anywhere, also within a record."""
    path.touch()

    def append(piece):
        with path.open("ab") as file:
            file.write(piece)

    cuts = [0, *np.sort(np.random.default_rng(0).integers(len(content), size=pieces)), len(content)]
    return [lambda at=at: append(content[cuts[at] : cuts[at + 1]]) for at in range(pieces + 1)]


def assert_same_hits(live, whole, columns, atol=1e-9):
    """And the same events, whatever their numbers."""
    keys = ["section", "channel", "record"]
    live, whole = (each.sort_values(keys, ignore_index=True) for each in (live, whole))
    pd.testing.assert_frame_equal(live[[*keys, *columns]], whole[[*keys, *columns]], rtol=1e-9, atol=atol)
    assert pd.factorize(live["event_id"])[0].tolist() == pd.factorize(whole["event_id"])[0].tolist()
