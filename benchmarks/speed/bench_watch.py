"""`watch` with a wood-stages model on 8 simulated channels at 500 kHz, written in real time for ten minutes."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import tincry
from tincry.simulate import SCENARIOS, Scenario, simulate

SECONDS, CHANNELS, RATE, SEGMENT = int(os.environ.get("WATCH_SECONDS", 600)), 8, 500_000, 10_000
BLOCK = 5 * SEGMENT


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return int(next(line for line in status if line.startswith("VmRSS")).split()[1]) / 1024


def main(scratch):
    shutil.rmtree(folder := scratch / "watch", ignore_errors=True)
    simulation = simulate(Scenario.checked(SCENARIOS["wood"].model_dump() | {"duration_s": 20}))
    model = tincry.train(
        simulation.dataset, stages=simulation.stages, recipe="wood-stages", out=folder / "model"
    ).folder
    [recording] = simulation.dataset.recordings
    counts = np.rint(recording.read(1) * (32767 / recording.full_scale_v)).astype("<i2")
    blocks = np.stack([np.roll(counts, 1237 * channel) for channel in range(CHANNELS)], axis=1).reshape(
        -1, BLOCK, CHANNELS
    )
    read = {"raw_type": "int16", "raw_channels": CHANNELS, "raw_full_scale_v": recording.full_scale_v, "rate_hz": RATE}
    path, table = folder / "test.raw", folder / "live" / "hits.csv"
    path.touch()
    command = [sys.executable, "-m", "tincry", "watch", path, "--model", model, "--out", table.parent]
    command += [word for key, value in read.items() for word in ("--set", f"read.{key}={value}")]
    written, seen, memory, rows = [], [], [], -1
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process, path.open("ab", 0) as file:
        while not table.exists():
            time.sleep(0.1)
        start, total = time.monotonic(), SECONDS * RATE // BLOCK
        with table.open("rb") as results:
            while len(seen) < total:
                if len(written) < min((time.monotonic() - start) * RATE / BLOCK, total):
                    file.write(blocks[len(written) % len(blocks)])
                    written.append(time.monotonic())
                    memory.append(megabytes(process))
                rows += results.read().count(b"\n")
                seen += [time.monotonic()] * (rows // (CHANNELS * BLOCK // SEGMENT) - len(seen))
                time.sleep(0.01)
        process.terminate()
        behind = process.stdout.read().count("behind")
    # The first second waits for the noise level, and the compiled code is loaded then.
    delays, minute = np.subtract(seen, written), total // 10
    print(f"Delay from a write to its rows in hits.csv: {delays[:50].max():.2f} s at most in the first 5 s;", end=" ")
    print("then a median of {:.2f} s, 99% {:.2f} s, at most {:.2f} s".format(*np.quantile(delays[50:], [0.5, 0.99, 1])))
    print(f"Fell behind {behind} times. Megabytes in each tenth:", np.reshape(memory, (-1, minute)).max(axis=1).round())
    live, whole = (
        pd.read_parquet(table.with_suffix(".parquet")),
        tincry.predict(model, path, settings={"read": read}).hits,
    )
    print(f"{(live['predicted'] == whole['predicted']).sum():,} of {len(whole):,} labels equal those of predict")
    shutil.rmtree(folder)
