"""`watch` on 32 simulated channels at 500 kHz that are written in real time, and what a growth of a file costs."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from following import copy_rows
from harness import RACES, Race, race
from instrument_files import dta_hit, dta_opening, some_hits, write_vallen

import tincry
from tincry.core.jobs import Jobs
from tincry.live.loop import Watcher
from tincry.simulate import SCENARIOS, Scenario, simulate
from tincry.store.journal import open_journal
from tincry.store.recipes import load_recipe

SECONDS, CHANNELS, RATE = int(os.environ.get("WATCH_SECONDS", 120)), int(os.environ.get("WATCH_CHANNELS", 32)), 500_000
BLOCK = RATE // 10
# The noise level is awaited, and the compiled code is loaded.
START_S = 10
COMPARED_S = 4
HITS, GROWTH = int(os.environ.get("WATCH_HITS", 5000)), 100


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return int(next(line for line in status if line.startswith("VmRSS")).split()[1]) / 1024


def processor_s(process):
    """Without the report's process."""
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def time_reached(table):
    """That of the last whole row."""
    with table.open("rb") as file:
        column = file.readline().split(b",").index(b'"time_s"')
        file.seek(max(file.seek(0, os.SEEK_END) - 2**13, 0))
        rows = file.read().split(b"\n")[1:-1]
    return float(rows[-1].split(b",")[column]) if rows else 0.0


def in_real_time(name, folder, blocks, read, seconds, model):
    path, table = folder / "test.raw", folder / name / "hits.csv"
    command = [
        sys.executable,
        "-m",
        "tincry",
        "watch",
        path,
        "--out",
        table.parent,
        *(["--model", model] if model else []),
    ]
    command += [word for key, value in read.items() for word in ("--set", f"read.{key}={value}")]
    delays, memory, used, reports = [], [], [], set()
    with path.open("wb", 0) as file, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        while not (table.exists() and table.stat().st_size):
            time.sleep(0.1)
        start = time.monotonic()
        for number in range(1, seconds * RATE // BLOCK + 1):
            time.sleep(max(start + number * BLOCK / RATE - time.monotonic(), 0))
            file.write(blocks[(number - 1) % len(blocks)])
            delays.append(time.monotonic() - start - time_reached(table))
            memory.append(megabytes(process))
            used.append(processor_s(process))
            reports |= {each.stat().st_mtime for each in table.parent.glob("report.html")}
        process.terminate()
        behind = process.stdout.read().count('"behind"')
    first = START_S * RATE // BLOCK
    # Each delay rises until the next rows come, so their trend over the run tells whether it keeps up.
    pace = 1 - np.polyfit(np.arange(first, len(delays)) * BLOCK / RATE, delays[first:], 1)[0]
    RACES.append(Race(f"watch, {CHANNELS} channels at 500 kHz, {name}", "real time", round(pace, 2), 1, seconds))
    print(f"{name}: {pace:.2f}x real time on {(used[-1] - used[first]) / (seconds - START_S):.2f} cores;", end=" ")
    print("hits.csv is behind by a median of {:.1f} s, at most {:.1f} s".format(*np.quantile(delays[first:], [0.5, 1])))
    print(f"  Said {behind} times that it was behind, and wrote {len(reports)} reports.", end=" ")
    print("Megabytes in each tenth:", np.reshape(memory, (10, -1)).max(axis=1).round())
    return pd.read_parquet(table.with_suffix(".parquet"))


def many_channels(folder):
    simulation = simulate(Scenario.checked(SCENARIOS["wood"].model_dump() | {"duration_s": 20}))
    model = tincry.train(
        simulation.dataset, stages=simulation.stages, recipe="wood-stages", out=folder / "model"
    ).folder
    [recording] = simulation.dataset.recordings
    counts = np.rint(recording.read(1) * (32767 / recording.full_scale_v)).astype("<i2")
    blocks = np.stack([np.roll(counts, 1237 * each) for each in range(CHANNELS)], axis=1).reshape(-1, BLOCK, CHANNELS)
    read = {"raw_type": "int16", "raw_channels": CHANNELS, "raw_full_scale_v": recording.full_scale_v, "rate_hz": RATE}
    live = in_real_time("wood-stages", folder, blocks, read, SECONDS, model)
    os.truncate(path := folder / "test.raw", (COMPARED_S + 1) * RATE * CHANNELS * 2)
    whole = tincry.predict(model, path, settings={"read": read}).hits.query(f"time_s < {COMPARED_S}")
    both = whole.merge(live, "left", ["channel", "record"])
    print(f"  {(both['predicted_x'] == both['predicted_y']).sum():,} of the first {len(both):,} labels equal predict's")
    live = in_real_time("hits", folder, blocks, read, max(SECONDS // 3, 2 * START_S), None)
    print(f"  {len(live) / live['time_s'].max():,.0f} hits a second")


class OneLook:
    """In the place of the reporter, which is called after each."""

    hits = 0

    def keep_current(self, version, hits):
        self.hits = hits
        raise StopIteration


def growing_watch(stack, path, grow_to, hits):
    """A function that lets a watched file of so many hits grow, and has the watch take that in."""
    (out := path.with_suffix("")).mkdir()
    grow_to(hits)
    watcher = Watcher(path, out, load_recipe(), None, Jobs(1), stack.enter_context(open_journal(out)), lambda _: None)
    sizes, seen = count(hits + GROWTH, GROWTH), OneLook()

    def growth():
        grow_to(size := next(sizes))
        while seen.hits <= size - GROWTH:
            with suppress(StopIteration):
                watcher.run(seen, None)

    growth()
    return growth


def growths(folder):
    bursts = some_hits(GROWTH, samples=256)
    hits = [replace(bursts[at % GROWTH], time_s=at / 50) for at in range(10 * HITS + 20 * GROWTH)]
    whole = write_vallen(folder / "whole.pridb", hits)

    def vallen(path):
        def grow_to(size):
            copy_rows(whole.with_suffix(".tradb"), path.with_suffix(".tradb"), size)
            # Its first row is the date.
            copy_rows(whole, path, size + 1)

        return grow_to

    def mistras(path):
        path.write_bytes(dta_opening())
        written = 0

        def grow_to(size):
            nonlocal written
            with path.open("ab") as file:
                file.writelines(map(dta_hit, hits[written:size]))
            written = size

        return grow_to

    for name, ending, writer in (("Vallen", "pridb", vallen), ("Mistras", "DTA", mistras)):
        with ExitStack() as stack:
            paths = {size: folder / f"{name}-{size}.{ending}" for size in (10 * HITS, HITS)}
            long, short = (growing_watch(stack, path, writer(path), size) for size, path in paths.items())
            race(
                f"watch, a growth of a {name} file of {10 * HITS:,} hits", long, short, "one of a tenth", 0.9, rounds=9
            )


def main(scratch):
    shutil.rmtree(folder := scratch / "watch", ignore_errors=True)
    folder.mkdir()
    many_channels(folder)
    growths(folder)
    shutil.rmtree(folder)
