import re
import sys
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from signals import two_tones

import tincry
from tincry.classify.cnn import pipeline
from tincry.classify.cnn.settings import CnnSettings
from tincry.core.jobs import Jobs
from tincry.features.automatic import resolved
from tincry.features.images import Images, imf_images
from tincry.features.settings import FeatureSettings

SMALL = {
    "features.image_size": 32,
    "classify": {"folds": 2, "cnn": {"epochs": 6, "batch": 16, "dense": 32, "device": "cpu"}},
}


def test_each_imf_gets_its_own_image():
    signal = np.sin(2 * np.pi * np.outer([7, 3.5, 1.4], np.arange(1000) / 100)).sum(axis=0)
    settings = resolved(FeatureSettings(low_hz=0.7, high_hz=14, image_size=64), 3, 100, segments=True)
    [images] = imf_images(signal[None], 100, settings)
    assert np.geomspace(0.7, 14, 64)[images[:, :, 32].argmax(axis=1)] == pytest.approx([7, 3.5, 1.4], rel=0.06)


def test_without_pytorch_the_message_names_the_install_line(monkeypatch):
    monkeypatch.setattr(pipeline, "find_spec", lambda name: None)
    with pytest.raises(tincry.InputError, match=re.escape(sys.executable) + '"? -m pip install torch'):
        tincry.train(two_tones(), label="kind", recipe="wavelet-cnn")


@pytest.mark.torch
def test_the_network_is_the_papers():
    from tincry.classify.cnn.network import new_network

    layers = list(new_network(CnnSettings(), 128, 3).modules())
    assert [each.out_channels for each in layers if hasattr(each, "out_channels")] == [4, 4, 8, 8, 16, 16, 16] + [
        32
    ] * 6
    assert [each.out_features for each in layers if hasattr(each, "out_features")] == [512, 512, 3]


@pytest.mark.torch
def test_the_fast_blocks_compute_what_pytorchs_layers_do():
    import torch

    from tincry.classify.cnn import network
    from tincry.classify.cnn.cpu_blocks import cpu_blocks, suits

    torch.manual_seed(0)
    cpu, random = torch.device("cpu"), np.random.default_rng(0)
    ours = network.placed(network.new_network(CnnSettings(filters=(4, 8, 12, 4, 8)), 64, 2), cpu)[0]
    for each in ours.parameters():
        if each.ndim == 1:
            # A norm's negative weight reverses the order in pooling.
            each.data = torch.where(torch.rand_like(each) < 0.3, -1, 1) * (torch.rand_like(each) + 0.5)
    plain = deepcopy(ours).double()
    assert suits(ours, 64) and not suits(ours, 100)
    with cpu_blocks(ours) as fast:
        # The second batch leaves lanes empty that the first has filled.
        for count in (10, 3):
            pixels = random.integers(256, size=(count, 64, 64), dtype=np.uint8)
            # Darkness ties the pixels that are pooled.
            pixels[:, :20] = 0
            images, slopes = network.as_input(pixels, cpu), torch.randn(count, 8, 2, 2)
            plain.zero_grad()
            (found := fast(images)).backward(slopes)
            (expected := plain(images.double())).backward(slopes.double())
            torch.testing.assert_close(found, expected.float(), rtol=0, atol=1e-3)
            for own, its in zip(ours.parameters(), plain.parameters(), strict=True):
                # Mostly 1e-6, but rounding may put a pixel on the other side of ReLU.
                assert (own.grad - its.grad).norm() < 0.01 * its.grad.norm()
    torch.testing.assert_close(ours.state_dict(), plain.float().state_dict())
    with torch.inference_mode(), cpu_blocks(ours.eval()) as fast:
        torch.testing.assert_close(fast(images), plain.eval()(images))


@pytest.mark.torch
def test_it_learns_is_saved_and_resumes_to_the_same_network(tmp_path):
    tests, options = (
        [two_tones(seed=seed) for seed in range(2)],
        {"label": "kind", "recipe": "wavelet-cnn-tuned", "settings": SMALL},
    )
    whole, heard = tincry.train(tests, **options), []

    def listen(label, done, total):
        if label == "Training the network":
            heard.append((done, total))
            if done > total / 3 and not is_resumed:
                raise KeyboardInterrupt

    is_resumed = False
    with pytest.raises(KeyboardInterrupt):
        tincry.train(tests, out=tmp_path / "run", jobs=Jobs(1, listen), **options)
    (done_before, planned), is_resumed = heard[-1], True
    resumed = tincry.train(tests, out=tmp_path / "run", jobs=Jobs(1, listen), **options)
    # Both folds, the random split and the final network count as one. Only the broken epoch is done again.
    examples = len(whole.hits)
    assert planned == pytest.approx(6 * examples * (1 + 0.7 + 1), rel=0.02)
    assert heard[-1][0] == heard[-1][1] and 0 <= heard[-1][0] - (planned - done_before) <= examples / 2
    pd.testing.assert_frame_equal(resumed.hits, whole.hits, check_exact=True)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
    hits = tincry.predict(tmp_path / "run", two_tones(seed=5)).hits
    assert hits["predicted"].equals(hits["kind"])


@pytest.mark.torch
def test_the_papers_split_with_a_grid():
    arrays = two_tones(100) | {"batch": np.arange(100) // 10}
    changes = {
        "features": {"image_size": 32, "image_imfs": 2},
        "classify.cnn": {"epochs": 2, "grid": {"dense": [8, 16]}},
    }
    run = tincry.train(arrays, label="kind", group="batch", recipe="wavelet-cnn", settings=changes)
    assert run.hits["batch"][run.hits["predicted"].notna()].value_counts().tolist() == [10]
    assert run.details["validation_confusion"]["count"].sum() == 20
    assert sorted(run.details["cnn_grid"]["settings"]) == ["dense = 16", "dense = 8"]


@pytest.mark.torch
def test_training_stops_when_validation_stalls_and_keeps_the_best():
    from tincry.classify.cnn.training import train_network

    random = np.random.default_rng(0)
    noise = [(Images.held(random.integers(256, size=(32, 1, 32, 32), dtype=np.uint8)), np.arange(32) % 2) for _ in "tv"]
    progress = train_network(
        CnnSettings(optimiser="adamw", learning_rate=0.01, patience=2, epochs=50, dense=16), *noise, 2, 0
    )
    assert len(progress.history) == progress.kept_epoch + 2 < 50
    assert progress.kept_epoch == 1 + np.argmin([row["validation_loss"] for row in progress.history])


@pytest.mark.torch
def test_apples_gpu_gets_the_plain_layout_which_gives_the_same_scores(monkeypatch):
    torch = pytest.importorskip("torch")
    from tincry.classify.cnn import network

    assert network.layout_for(torch.device("mps")) == torch.contiguous_format
    cpu, pixels = torch.device("cpu"), np.random.default_rng(0).integers(0, 255, (2, 3, 32, 32), np.uint8)
    model = network.new_network(CnnSettings(), 32, 2).eval()
    fast = network.placed(model, cpu)(network.as_input(pixels, cpu))
    monkeypatch.setattr(network, "layout_for", lambda _: torch.contiguous_format)
    torch.testing.assert_close(network.placed(model, cpu)(network.as_input(pixels, cpu)), fast)
    assert all(each.is_contiguous() for each in model.parameters())
