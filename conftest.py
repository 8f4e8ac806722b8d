"""What the tests and the doctests share."""

import os
from importlib.util import find_spec

# No test opens a window.
os.environ["MPLBACKEND"] = "agg"
# Doctests are collected by importing every module, and these two need the optional PyTorch.
collect_ignore = (
    [] if find_spec("torch") else ["src/tincry/classify/cnn/network.py", "src/tincry/classify/cnn/training.py"]
)
