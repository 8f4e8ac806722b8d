"""Time and memory at ten times the size: of a stream, of a campaign, and of a table. All are simulated."""

import shutil

import numpy as np
import pandas as pd
from concrete_table import simulated_table
from harness import in_own_process, wood_stream

import tincry
from tincry.core.parts import PARTS_FOLDER
from tincry.simulate import simulate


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


def table(folder, scratch, times):
    rows = (
        simulated_table(0)
        .select_dtypes("number")
        .sample(1_000_000 * times, replace=True, random_state=0, ignore_index=True)
    )
    rows *= np.random.default_rng(0).normal(1, 0.02, rows.shape)
    rows.assign(time_s=rows.index / 100).to_parquet(folder / "hits.parquet")
    return f"analyze({str(folder / 'hits.parquet')!r}"


def timed(call, folder, jobs=None):
    shutil.rmtree(folder / PARTS_FOLDER, ignore_errors=True)
    return in_own_process(f"import tincry; tincry.{call}, out={str(folder / 'run')!r}, jobs={jobs})")


def main(scratch, kinds=(stream, campaign, table)):
    tincry.analyze(simulate("demo").dataset)  # compiles
    for make in kinds:
        folder, calls = scratch / "scaling", []
        for times in (1, 10):
            (inputs := folder / str(times)).mkdir(parents=True)
            calls.append(make(inputs, scratch, times))
        # The small job runs before and after the large one, in case the machine's speed drifts.
        (before, small_mb), (large, large_mb), (after, _) = (timed(calls[at], folder) for at in (0, 1, 0))
        print(
            f"{make.__name__}: {before:.1f} and {after:.1f} s, {small_mb:.0f} MB; ten times that: {large:.1f} s, "
            f"{large_mb:.0f} MB; {2 * large / (before + after):.1f}x the time (target 11x at most)"
        )
        if make is stream:
            print(f"The long stream on all cores: {timed(calls[1], folder, 1)[0] / large:.2f}x as fast as on one")
        shutil.rmtree(folder)
