"""Doctests are collected by importing every module, and these two need the optional PyTorch."""

from importlib.util import find_spec

collect_ignore = (
    [] if find_spec("torch") else ["src/tincry/classify/cnn/network.py", "src/tincry/classify/cnn/training.py"]
)
