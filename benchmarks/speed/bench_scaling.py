"""Time and memory at ten times the size: of a simulated stream, of one that is dense with hits, and of a campaign."""

import shutil

import numpy as np
import pandas as pd
from harness import RACES, Race, in_own_process, simulated_hits, wood_stream

import tincry
from tincry.core.parts import PARTS_FOLDER
from tincry.simulate import simulate
from tincry.store.folder import stored_summary

_FULL_SCALE_V = 0.1


def stream(folder, scratch, times):
    """The wood test, over and over at other gains, in 16 bits."""
    path = wood_stream(scratch)
    [recording] = tincry.read(path).recordings
    with (folder / "long.raw").open("wb") as file:
        for turn in range(times):
            for at in range(0, recording.n_samples, 2**22):
                volts = recording.read(1, at, at + 2**22) * (1 - turn / 100)
                file.write(np.rint(volts * (32767 / recording.full_scale_v)).astype("<i2"))
    stages, length_s = pd.read_csv(path.with_name("stages.csv")), recording.n_samples / recording.rate_hz
    turns = [
        stages.assign(start_s=stages["start_s"] + n * length_s, end_s=stages["end_s"] + n * length_s)
        for n in range(times)
    ]
    pd.concat(turns).to_csv(folder / "stages.csv", index=False)
    read = {"raw_type": "int16", "raw_full_scale_v": recording.full_scale_v, "rate_hz": recording.rate_hz}
    options = {"stages": str(folder / "stages.csv"), "recipe": "wood-stages", "settings": {"read": read}}
    return f"train({str(folder / 'long.raw')!r}, **{options}"


def campaign(folder, scratch, times):
    dataset = simulate("demo").dataset
    waveforms = np.array(dataset.waveforms.read())
    for number in range(20 * times):
        noise = np.random.default_rng(number).normal(0, 5e-6, waveforms.shape).astype(np.float32)
        columns = {"time_s": dataset.hits["time_s"] + number, "channel": dataset.hits["channel"]}
        np.savez(folder / f"{number}.npz", waveforms=waveforms + noise, rate_hz=2e6, **columns)
    return f"analyze({str(folder)!r}"


def dense_stream(folder, scratch, times):
    """The demo's bursts one after another, each with a gain and noise of its own: 50,000 in 1.5e8 samples."""
    random, bursts = np.random.default_rng(0), np.pad(simulated_hits(700, 1024), ((0, 0), (0, 2048)))
    with (folder / "dense.raw").open("wb") as file:
        for _ in range(50 * times):
            volts = bursts[random.integers(len(bursts), size=1000)] * random.uniform(0.5, 1, (1000, 1))
            volts += 5e-6 * random.standard_normal(volts.shape, np.float32)
            file.write(np.rint(volts * (32767 / _FULL_SCALE_V)).clip(-32767, 32767).astype("<i2"))
    read = {"raw_type": "int16", "raw_full_scale_v": _FULL_SCALE_V, "rate_hz": 2e6}
    return f"analyze({str(folder / 'dense.raw')!r}, settings={ {'read': read} }"


def timed(call, folder, source=None):
    """Seconds and peak megabytes. `source` is another tincry's."""
    shutil.rmtree(folder / PARTS_FOLDER, ignore_errors=True)
    first = f"import sys; sys.path.insert(0, {str(source)!r}); " if source else ""
    return in_own_process(f"{first}import tincry; tincry.{call}, out={str(folder / 'run')!r})")


def grown(make, folder, scratch):
    """Race a job against ten of a tenth of its size. Gives the calls of both, and the large one's seconds."""
    name, calls = make.__name__.replace("_", " "), []
    for times in (1, 10):
        (inputs := folder / str(times)).mkdir(parents=True, exist_ok=True)
        calls.append(make(inputs, scratch, times))
    # The small job runs before and after the large one, in case the machine's speed drifts.
    (before, small_mb, few), (large, large_mb, many), (after, *_) = (
        (*timed(calls[at], folder), stored_summary(folder / "run")["counts"]["hits"]) for at in (0, 1, 0)
    )
    growth = 2 * large / (before + after)
    RACES.append(Race(f"A {name} of ten times the size", "ten small ones", 10 / growth, round(10 / 11, 2), large))
    print(
        f"{name}: {few:,} hits in {before:.1f} and {after:.1f} s, {small_mb:.0f} MB; {many:,} hits in {large:.1f} s, "
        f"{large_mb:.0f} MB; {growth:.1f}x the time (target 11x at most), "
        f"{(large_mb - small_mb) * 2**20 / (many - few):.0f} bytes for each further hit"
    )
    return calls, large


def main(scratch, kinds=(stream, dense_stream, campaign)):
    tincry.analyze(simulate("demo").dataset)  # compiles
    for make in kinds:
        grown(make, folder := scratch / "scaling", scratch)
        shutil.rmtree(folder)
