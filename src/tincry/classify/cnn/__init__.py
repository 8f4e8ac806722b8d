"""The wavelet CNN. Only `network` and `training` import PyTorch, and only when a network is used."""

from tincry.classify.cnn.pipeline import CnnPipeline, require_torch
from tincry.classify.cnn.settings import CnnSettings

__all__ = ["CnnPipeline", "CnnSettings", "require_torch"]
