"""The wavelet CNN. Only `network` and `training` import PyTorch, and only when a network is used."""
