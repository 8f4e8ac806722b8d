"""Inputs that are put together from the real recordings."""

import numpy as np


def one_depth_at_all_positions(real_data, depth=None):
    """The position files of source-depth as one test, with all depths if none is named."""
    parts = [dict(np.load(path)) for path in sorted(real_data.glob("source-depth/position*"))]
    for number, part in enumerate(parts):
        part["event_id"] = part["event_id"] + 1000 * number
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0] if name != "rate_hz"}
    kept = arrays["depth"] == depth if depth else slice(None)
    return {name: values[kept] for name, values in arrays.items()} | {"rate_hz": parts[0]["rate_hz"]}
