"""Making the CNN's images, and training it on the CPU. The whole command needs git and the real recordings."""

import numpy as np
import torch
from bench_commands import ROOT, command, released_source
from bench_modes import SCALE_FREE
from bench_wavelets import as_image, by_ssqueezepy
from harness import REAL_DATA, race, result, seconds, simulated_hits
from PyEMD import EMD
from threadpoolctl import threadpool_limits

from tincry import dsp
from tincry.classify.cnn.network import new_network, placed
from tincry.classify.cnn.settings import CnnSettings
from tincry.classify.cnn.training import train_epoch
from tincry.features.automatic import resolved
from tincry.features.images import Images, imf_images
from tincry.features.settings import FeatureSettings


def plain_epoch(network, optimiser, loader):
    for images, codes in loader:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(images), codes).backward()
        optimiser.step()


def whole_command(scratch, few=1, more=3):
    """Once each, as a run takes minutes. Two numbers of epochs tell the cost of an epoch from the fixed cost."""
    files = sorted((REAL_DATA / "source-depth").glob("position-*.npz"))

    def taken(source, epochs, inputs=files, *options):
        line = ["train", *inputs, "--label", "depth", "--recipe", "wavelet-cnn", "--set", "classify.cnn.device=cpu"]
        return seconds(command(source, [*line, "--set", f"classify.cnn.epochs={epochs}", *options], scratch))

    sources = ROOT / "src", released_source(scratch)
    for source in sources:
        # This compiles.
        taken(source, 1, files[:1], "--set", "features.image_size=32")
    short, long = (np.array([taken(source, epochs) for source in sources]) for epochs in (few, more))
    epoch, name = (long - short) / (more - few), "train with wavelet-cnn, seven positions"
    result(f"{name}, {more} epochs", *long, "the first release", 2)
    result(f"{name}, each further epoch", *epoch, "the first release", 2)
    result(f"{name}, all but the epochs", *short - few * epoch, "the first release")


def main(scratch):
    hits, hz = simulated_hits(20).astype(float), dsp.frequency_axis(2048, 2e6)
    settings = resolved(FeatureSettings(low_hz=10 * 2e6 / 2048), 150e3, 2e6, segments=True)

    def peer():
        imfs = (imf for hit in hits for imf in EMD(FIXE=10, **SCALE_FREE).emd(hit)[:3])
        return [as_image(by_ssqueezepy(imf.astype(np.float32), hz)) for imf in imfs]

    with threadpool_limits(1):
        race(
            "Three IMF images of 128 x 128 a hit",
            lambda: imf_images(hits, 2e6, settings),
            peer,
            "PyEMD with ssqueezepy",
            10,
            3,
        )
    random, cnn = np.random.default_rng(0), CnnSettings(device="cpu")
    pixels, codes = random.integers(256, size=(512, 1, 128, 128), dtype=np.uint8), np.arange(512) % 2
    ours, plain = placed(new_network(cnn, 128, 2), torch.device("cpu")), new_network(cnn, 128, 2)
    for layer in plain.modules():
        if isinstance(layer, torch.nn.Conv2d):
            # With one input channel a weight keeps its strides, and they would decide the layout.
            layer.reset_parameters()
            layer.weight.data = layer.weight.data.flatten().clone().view(layer.weight.shape)
    mine, theirs = (torch.optim.SGD(each.parameters(), 5e-4, 0.9) for each in (ours, plain))
    examples = torch.utils.data.TensorDataset(torch.from_numpy(pixels).float() / 255, torch.from_numpy(codes))
    loader = torch.utils.data.DataLoader(examples, 128, shuffle=True)
    race(
        "An epoch of 512 images of 128 x 128",
        lambda: train_epoch(cnn, ours, mine, (Images.held(pixels), codes), 0, random),
        lambda: plain_epoch(plain, theirs, loader),
        "a plain PyTorch loop",
        1.5,
        rounds=3,
    )
    whole_command(scratch)
