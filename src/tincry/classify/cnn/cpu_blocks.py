"""The network's convolutional blocks on the CPU: what PyTorch's layers compute, in under half of their time.

A layer takes the batch a bundle of images at a time, which stays in the cache, and the cores share the bundles. Every
batch uses the same arrays, since fresh memory would cost as much as the convolutions.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from threading import local
from typing import Any

import numpy as np
import torch
from torch import nn

from tincry.classify.cnn import kernels
from tincry.dsp.vectors import WIDE

# With more filters PyTorch fills its vectors too, and is as fast.
_MOST_FILTERS = 64
_INSIDE = np.s_[..., 1:-1, 1:-1, :]


def suits(blocks: nn.Sequential, size: int) -> bool:
    """Whether filters come in whole groups, and every pooling halves the images exactly."""
    widths = [each.out_channels for each in blocks if isinstance(each, nn.Conv2d)]
    poolings = sum(isinstance(each, nn.MaxPool2d) for each in blocks)
    return size % 2**poolings == 0 and all(each % kernels.FILTERS == 0 and each <= _MOST_FILTERS for each in widths)


@contextmanager
def cpu_blocks(blocks: nn.Sequential) -> Iterator[Callable[[torch.Tensor], torch.Tensor]]:
    """A stand-in for `blocks`. In training, each call's `backward` must come before the next call."""
    cores = torch.get_num_threads()
    # PyTorch's threads would spin on our cores while they wait for the next dense layer.
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(cores) as pool:
            yield _Blocks(blocks, pool, cores)
    finally:
        torch.set_num_threads(cores)


class _Blocks:
    def __init__(self, blocks: nn.Sequential, pool: ThreadPoolExecutor, cores: int) -> None:
        self._blocks, self._pool, self._cores = blocks, pool, cores
        self._layers: list[_Layer] = []
        self._images = _planes(0, 1, 0)

    def __call__(self, images: torch.Tensor) -> torch.Tensor:
        count, bundles = len(images), math.ceil(len(images) / WIDE)
        if bundles > len(self._images):
            self._make_room(bundles, images.shape[-1])
        self._live = (np.arange(bundles * WIDE) < count).astype(np.float32).reshape(bundles, WIDE)
        _bundle(images, self._images)
        for layer in self._layers:
            layer.prepare()
            layer.normalise(self._over_bundles(layer.forward), count)
        maps = np.array([self._layers[-1].output(*each)[_INSIDE].copy() for each in enumerate(self._live)])
        result = torch.from_numpy(maps).movedim(-1, 1).flatten(0, 1)[:count]
        if self._blocks.training:
            result.requires_grad_().register_hook(self._backward)
        return result

    def _backward(self, slopes: torch.Tensor) -> None:
        last = self._layers[-1]
        _bundle(slopes, last.slopes)
        sums: Any = [last.gate(bundle, last.output(bundle, live)) for bundle, live in enumerate(self._live)]
        for layer in reversed(self._layers):
            factors = layer.norm_backward(sums, len(slopes))
            of_weights, sums = zip(*self._over_bundles(partial(layer.backward, factors)), strict=True)
            layer.set_weight_gradient(of_weights)

    def _make_room(self, bundles: int, size: int) -> None:
        self._images, self._layers, modules = _planes(bundles, 1, size), [], list(self._blocks)
        for at, module in enumerate(modules):
            if isinstance(module, nn.Conv2d):
                before = self._layers[-1] if self._layers else self._images
                is_pooled = isinstance(modules[at + 3], nn.MaxPool2d)
                self._layers.append(_Layer(module, modules[at + 1], is_pooled, before, bundles, size))
                size //= 2 if is_pooled else 1

    def _over_bundles(self, work: Callable[[int, np.ndarray], Any]) -> list[Any]:
        """Each core takes the next bundle that is left, since a future for each would cost a tenth of the work."""
        left, results = iter(range(len(self._live))), [None] * len(self._live)

        def take() -> None:
            for bundle in left:
                results[bundle] = work(bundle, self._live[bundle])

        others = [self._pool.submit(take) for _ in range(min(self._cores, len(results)) - 1)]
        take()
        for each in others:
            each.result()
        return results


class _Layer:
    """A convolution, its norm, its ReLU and any pooling. `before` is the layer that feeds it, or the images.

    Pooling comes first, which leaves a quarter of the work. It picks the same pixels, as the norm and ReLU keep the
    order of a channel's values, or reverse it where the norm's weight is negative.
    """

    def __init__(
        self, convolution: Any, norm: Any, is_pooled: bool, before: "_Layer | np.ndarray", bundles: int, size: int
    ) -> None:
        self._convolution, self._norm, self._before, self._size = convolution, norm, before, size
        self._convolved = _planes(bundles, convolution.out_channels, size)
        self._values = _planes(bundles, convolution.out_channels, size // 2) if is_pooled else self._convolved
        self.slopes = _aligned_zeros(self._values.shape) if norm.training else self._values[:0]
        self._thread = local()

    def prepare(self) -> None:
        """Take up the weights, which the optimiser has changed."""
        weights = self._convolution.weight.detach().numpy()
        self._gain, self._bias = self._norm.weight.detach().numpy(), self._norm.bias.detach().numpy()
        self._weights, self._signs = _grouped(weights), np.where(self._gain < 0, -1, 1).astype(np.float32)
        if self._norm.training and isinstance(self._before, _Layer):
            self._weights_back = _grouped(weights.swapaxes(0, 1)[..., ::-1, ::-1])

    def forward(self, bundle: int, live: np.ndarray) -> np.ndarray | None:
        """Convolve and pool, and in training give the sums that the norm needs."""
        convolved = self._convolved[bundle]
        kernels.convolve(self._input(bundle, live), self._weights, convolved)
        if self._values is not self._convolved:
            kernels.pool(convolved, self._signs, self._values[bundle])
        return kernels.sums_of(convolved, convolved) if self._norm.training else None

    def normalise(self, sums: Any, count: int) -> None:
        norm, pixels = self._norm, count * self._size**2
        mean, variance = norm.running_mean.numpy(), norm.running_var.numpy()
        if norm.training:
            own_mean, mean_square = _totals(sums) / pixels
            own_variance = np.maximum(mean_square - own_mean**2, 0)
            mean += norm.momentum * (own_mean - mean)
            variance += norm.momentum * (own_variance * pixels / (pixels - 1) - variance)
            norm.num_batches_tracked += 1
            mean, variance = own_mean, own_variance
        self._mean, self._deviation = mean, np.sqrt(variance + norm.eps)
        scale = self._gain / self._deviation
        self._factors = np.array([scale, self._bias - mean * scale], np.float32)

    def output(self, bundle: int, live: np.ndarray) -> np.ndarray:
        """It holds until this thread's next call."""
        result = self._scratch("output", self._values.shape[1:])
        kernels.activate(self._values[bundle], self._factors, live, result)
        return result

    def gate(self, bundle: int, output: np.ndarray) -> np.ndarray:
        """Take `slopes`, those of the loss by the output, back through ReLU. Give the sums that the norm needs."""
        kernels.back_through_relu(output, self.slopes[bundle])
        return kernels.sums_of(self.slopes[bundle], self._values[bundle])

    def norm_backward(self, sums: Any, count: int) -> np.ndarray:
        """Set the norm's gradients, and give the factors of `back_through_norm`."""
        of_bias, products = _totals(sums)
        of_gain = (products - self._mean * of_bias) / self._deviation
        self._norm.weight.grad, self._norm.bias.grad = torch.tensor(of_gain).float(), torch.tensor(of_bias).float()
        scale, pixels = self._gain / self._deviation, count * self._size**2
        tilt = -scale * of_gain / self._deviation / pixels
        return np.array([scale, tilt, -scale * of_bias / pixels - tilt * self._mean], np.float32)

    def backward(self, factors: np.ndarray, bundle: int, live: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The bundle's share of the weights' gradient, and the sums of the layer before."""
        slopes, inputs = self._convolved[bundle], self._input(bundle, live)
        kernels.back_through_norm(slopes, self._values[bundle], self.slopes[bundle], factors, live)
        of_weights = kernels.weight_gradients(inputs, slopes, self._scratch("sums", (*self._weights.shape, WIDE)))
        if not isinstance(self._before, _Layer):
            return of_weights, None
        kernels.convolve(slopes, self._weights_back, self._before.slopes[bundle])
        return of_weights, self._before.gate(bundle, inputs)

    def set_weight_gradient(self, shares: Any) -> None:
        weight = self._convolution.weight
        total = torch.from_numpy(np.sum(shares, axis=0)).movedim(-1, 1).flatten(0, 1)
        weight.grad = torch.empty_like(weight).copy_(total)

    def _input(self, bundle: int, live: np.ndarray) -> np.ndarray:
        return self._before.output(bundle, live) if isinstance(self._before, _Layer) else self._before[bundle]

    def _scratch(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        if name not in (own := vars(self._thread)):
            own[name] = _aligned_zeros(shape)
        return own[name]


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """No vector then lies across two lines of the cache."""
    room = np.zeros(math.prod(shape) + WIDE, np.float32)
    start = -room.ctypes.data // room.itemsize % WIDE
    return room[start : start + math.prod(shape)].reshape(shape)


def _planes(bundles: int, channels: int, size: int) -> np.ndarray:
    return _aligned_zeros((bundles, channels, size + 2, size + 2, WIDE))


def _bundle(images: torch.Tensor, planes: np.ndarray) -> None:
    for own, bundle in zip(images.split(WIDE), planes[_INSIDE], strict=False):
        bundle[..., : len(own)], bundle[..., len(own) :] = own.movedim(0, -1).numpy(), 0


def _grouped(weights: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.moveaxis(weights.reshape(-1, kernels.FILTERS, *weights.shape[1:]), 1, -1))


def _totals(sums: Any) -> np.ndarray:
    return np.sum(sums, axis=(0, 3), dtype=float).T
