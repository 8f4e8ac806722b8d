"""The reduced VGG-16, and running it."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch
from torch import nn

from tincry.classify.cnn.cpu_blocks import cpu_blocks, suits
from tincry.classify.cnn.settings import CnnSettings
from tincry.core.errors import InputError
from tincry.features.images import Images

_DEPTHS = (2, 2, 3, 3, 3)
_HITS_AT_A_TIME = 32


def device_for(settings: CnnSettings) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    name = next(name for name in present if present[name]) if settings.device == "auto" else settings.device
    if not present[name]:
        raise InputError(f"classify.cnn.device is {name}, but PyTorch finds no such device. Set it to auto.")
    return torch.device(name)


def new_network(settings: CnnSettings, size: int, classes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    width = 1
    for filters, depth in zip(settings.filters, _DEPTHS, strict=True):
        for _ in range(depth):
            layers += [nn.Conv2d(width, filters, 3, padding=1, bias=False), nn.BatchNorm2d(filters), nn.ReLU(True)]
            width = filters
        layers.append(nn.MaxPool2d(2))
    head: list[nn.Module] = [nn.Flatten()]
    for inputs in (width * (size >> len(_DEPTHS)) ** 2, settings.dense):
        head += [nn.Linear(inputs, settings.dense), nn.ReLU(True), nn.Dropout(settings.dropout)]
    return nn.Sequential(nn.Sequential(*layers), nn.Sequential(*head), nn.Linear(settings.dense, classes))


def layout_for(device: torch.device) -> torch.memory_format:
    """With so few filters, vectors are filled only if channels lie side by side.

    On Apple's GPU that is reported to give batch norm wrong gradients (PyTorch's issue 175189).
    """
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def placed(network: nn.Sequential, device: torch.device) -> nn.Sequential:
    return network.to(device, memory_format=layout_for(device))


def blocks_of(network: nn.Sequential, size: int) -> AbstractContextManager[Callable[[torch.Tensor], torch.Tensor]]:
    """The convolutional part, in the form that is fastest on its device."""
    is_on_cpu = next(network.parameters()).device.type == "cpu"
    return cpu_blocks(network[0]) if is_on_cpu and suits(network[0], size) else nullcontext(network[0])


def as_input(pixels: np.ndarray, device: torch.device) -> torch.Tensor:
    """Every plane as an image of its own."""
    images = torch.from_numpy(pixels).to(device).reshape(-1, *pixels.shape[-2:]).float().div_(127.5).sub_(1)
    return images[..., None].permute(0, 3, 1, 2) if layout_for(device) == torch.channels_last else images[:, None]


def arrays_of(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.detach().cpu().contiguous().numpy().copy() for name, tensor in tensors.items()}


def restored(settings: CnnSettings, size: int, classes: int, weights: dict[str, np.ndarray]) -> nn.Sequential:
    with torch.random.fork_rng(devices=[]):
        network = new_network(settings, size, classes)
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return placed(network, device_for(settings))


def run(network: nn.Sequential, images: Images) -> tuple[np.ndarray, np.ndarray]:
    """Each hit's log probabilities and the last convolutions' response, both averaged over its planes."""
    device = next(network.parameters()).device
    scores: list[np.ndarray] = []
    responses: list[np.ndarray] = []
    network.eval()
    with torch.inference_mode(), blocks_of(network, images.shape[-1]) as blocks:
        for start in range(0, len(images), _HITS_AT_A_TIME):
            pixels = images.take(slice(start, start + _HITS_AT_A_TIME)).to_numpy()
            maps = blocks(as_input(pixels, device))
            for found, values in ((scores, network[1:](maps).log_softmax(1)), (responses, maps.mean(dim=(2, 3)))):
                found.append(values.reshape(*pixels.shape[:2], -1).mean(dim=1).cpu().numpy())
    return np.concatenate(scores).astype(np.float64), np.concatenate(responses)
