"""Training that is seeded, stops early and resumes."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from torch import nn

from tincry.classify.cnn.countdown import EpochCounter, uncounted
from tincry.classify.cnn.network import arrays_of, as_input, blocks_of, device_for, new_network, placed, run
from tincry.classify.cnn.settings import CnnSettings
from tincry.features.images import Images

Labelled = tuple[Images, np.ndarray]
_WARM_UP = 0.25


@dataclass
class Progress:
    """What a training has reached: a row an epoch, and the weights to keep."""

    history: list[dict[str, float]] = field(default_factory=list)
    weights: dict[str, np.ndarray] = field(default_factory=dict)
    kept_epoch: int = 0


def train_network(
    settings: CnnSettings,
    training: Labelled,
    validation: Labelled,
    classes: int,
    seed: int,
    checkpoint: Path | None = None,
    count: EpochCounter = uncounted,
) -> Progress:
    device = device_for(settings)
    gpus = [torch.cuda.current_device()] if device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus), torch.backends.cudnn.flags(enabled=True, deterministic=True):
        torch.manual_seed(seed)
        network = placed(new_network(settings, training[0].shape[-1], classes), device)
        optimiser = _optimiser(settings, network)
        progress = _resume(checkpoint, network, optimiser)
        count(0, len(progress.history))
        while (epoch := len(progress.history)) < settings.epochs and not _stalled(settings, progress):
            # Each epoch has its own seed, so a resumed training draws what an unbroken one would.
            random = np.random.default_rng([seed, epoch])
            torch.manual_seed(int(random.integers(2**62)))
            row = train_epoch(settings, network, optimiser, training, epoch, random, count)
            scores = run(network, validation[0])[0]
            loss = -float(scores[np.arange(len(scores)), validation[1]].mean())
            row |= {"validation_loss": loss, "validation_accuracy": float(np.mean(scores.argmax(1) == validation[1]))}
            if not settings.patience or all(loss < earlier["validation_loss"] for earlier in progress.history):
                progress.weights, progress.kept_epoch = arrays_of(network.state_dict()), epoch + 1
            progress.history.append({"epoch": epoch + 1} | row)
            if checkpoint:
                _save(checkpoint, network, optimiser, progress)
    count(0, settings.epochs - len(progress.history))
    return progress


def train_epoch(
    settings: CnnSettings,
    network: nn.Sequential,
    optimiser: torch.optim.Optimizer,
    training: Labelled,
    epoch: int,
    random: np.random.Generator,
    count: EpochCounter = uncounted,
) -> dict[str, float]:
    (images, codes), device = training, next(network.parameters()).device
    planes = images.shape[0]
    batches = np.array_split(random.permutation(len(images) * planes), math.ceil(len(images) * planes / settings.batch))
    totals = torch.zeros(2, device=device)
    network.train()
    with blocks_of(network, images.shape[-1]) as blocks:
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = _rate(settings, (epoch + (step + 0.5) / len(batches)) / settings.epochs)
            pixels = images.take(batch // planes).to_numpy()[np.arange(len(batch)), batch % planes]
            targets = torch.from_numpy(codes[batch // planes]).to(device)
            logits = network[1:](blocks(as_input(_shifted(pixels, settings, random), device)))
            loss = nn.functional.cross_entropy(logits, targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            totals += torch.stack([loss.detach() * len(batch), (logits.argmax(1) == targets).sum()])
            count(1 / len(batches), 0)
    return dict(zip(("loss", "accuracy"), (totals / (len(images) * planes)).tolist(), strict=True))


def _optimiser(settings: CnnSettings, network: nn.Sequential) -> torch.optim.Optimizer:
    if settings.optimiser == "adamw":
        return torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay)
    return torch.optim.SGD(network.parameters(), settings.learning_rate, 0.9, weight_decay=settings.weight_decay)


def _rate(settings: CnnSettings, done: float) -> float:
    """With one cycle, up in a line and then down along a cosine."""
    if not settings.one_cycle:
        return settings.learning_rate
    falling = (1 + math.cos(math.pi * (done - _WARM_UP) / (1 - _WARM_UP))) / 2
    return settings.learning_rate * (done / _WARM_UP if done < _WARM_UP else falling)


def _shifted(pixels: np.ndarray, settings: CnnSettings, random: np.random.Generator) -> np.ndarray:
    width = pixels.shape[-1]
    if not (reach := round(settings.shift * width)):
        return pixels
    columns = (np.arange(width) + random.integers(-reach, reach + 1, (len(pixels), 1, 1))).clip(0, width - 1)
    return np.take_along_axis(pixels, columns, axis=2)


def _stalled(settings: CnnSettings, progress: Progress) -> bool:
    return 0 < settings.patience <= len(progress.history) - progress.kept_epoch


def _save(path: Path, network: nn.Sequential, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
    groups = {"network": arrays_of(network.state_dict()), "kept": progress.weights}
    groups |= {str(number): arrays_of(state) for number, state in optimiser.state_dict()["state"].items()}
    arrays = {f"{group}/{name}": array for group, own in groups.items() for name, array in own.items()}
    partial = path.with_suffix(".partial")
    partial.write_bytes(save(arrays, {"progress": json.dumps([progress.history, progress.kept_epoch])}))
    partial.replace(path)


def _resume(path: Path | None, network: nn.Sequential, optimiser: torch.optim.Optimizer) -> Progress:
    if path is None or not path.exists():
        return Progress()
    groups: dict[str, dict[str, torch.Tensor]] = {}
    try:
        with safe_open(path, "pt") as file:
            history, kept_epoch = json.loads(file.metadata()["progress"])
            for key in file.keys():  # noqa: SIM118 (it is no mapping)
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    except SafetensorError:
        # A power cut can leave even a renamed file empty.
        return Progress()
    network.load_state_dict(groups.pop("network"))
    kept = arrays_of(groups.pop("kept"))
    optimiser.load_state_dict(
        optimiser.state_dict() | {"state": {int(number): state for number, state in groups.items()}}
    )
    return Progress(history, kept, kept_epoch)
