"""What the tests and the doctests share."""

import os
from importlib.util import find_spec

# No test opens a window.
os.environ["MPLBACKEND"] = "agg"
# Doctests are collected by importing every module, and these need the optional PyTorch.
_NEED_TORCH = [f"src/tincry/classify/cnn/{name}.py" for name in ("cpu_blocks", "network", "training")]
collect_ignore = [] if find_spec("torch") else _NEED_TORCH
