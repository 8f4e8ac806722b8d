"""Inputs that are put together from the real recordings."""

import numpy as np


def as_one_test(real_data, pattern):
    """Files of source-depth as one test. The column `file` says where each hit came from."""
    parts = [dict(np.load(path)) for path in sorted(real_data.glob(f"source-depth/{pattern}"))]
    for number, part in enumerate(parts):
        part |= {"event_id": part["event_id"] + 1000 * number, "file": np.full(len(part["depth"]), number)}
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0] if name != "rate_hz"}
    return arrays | {"rate_hz": parts[0]["rate_hz"]}


def one_depth_at_all_positions(real_data, depth):
    arrays = as_one_test(real_data, "position*")
    return {name: values[arrays["depth"] == depth] if values.ndim else values for name, values in arrays.items()}
