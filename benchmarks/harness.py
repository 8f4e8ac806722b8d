"""Times tincry and a peer in turn, and prints the ratio."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
USUAL_TARGET = 2


class Race(NamedTuple):
    name: str
    peer: str
    ratio: float
    target: float
    seconds: float


RACES = []


def wide_table():
    """Every race so far, those farthest from their target first."""
    rows = [
        f"| {each.name} | {each.seconds:.3g} | {each.ratio:.3g} times {each.peer} | {each.target:g} |"
        for each in sorted(RACES, key=lambda each: each.ratio / each.target)
    ]
    return "\n".join(["| Work | Seconds | Speed | Target |", "|---|---|---|---|", *rows])


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(name, ours, peer, peer_name, target=None, rounds=5, scale=1.0):
    """The best of `rounds` alternating runs each. `scale` is how many times the peer's work ours does."""
    ours()  # compiles, or loads the compiled code
    mine, theirs = np.min([(seconds(ours), seconds(peer)) for _ in range(rounds)], axis=0)
    return result(name, mine, theirs * scale, peer_name, target)


def result(name, mine, theirs, peer_name, target=None):
    """Enter a race by its seconds."""
    ratio = theirs / mine
    RACES.append(Race(name, peer_name, ratio, target or USUAL_TARGET, mine))
    goal = f" (target {target}x)" if target else ""
    print(f"{name}: {ratio:.3g}x {peer_name}{goal}; {mine * 1e3:.4g} ms against {theirs * 1e3:.4g} ms")
    return ratio


def in_own_process(code):
    """Seconds and peak megabytes of a Python program. It needs Linux, for the peak."""
    peak = "next(line for line in open('/proc/self/status') if line.startswith('VmHWM')).split()[1]"
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", f"{code}\nprint(int({peak}) / 1024)"], text=True)
    return time.perf_counter() - start, json.loads(printed.splitlines()[-1])


def analysed(path, scratch):
    """Seconds and peak megabytes of `analyze` with its report, from nothing kept."""
    shutil.rmtree(scratch / ".tincry-parts", ignore_errors=True)
    return in_own_process(f"import tincry; tincry.analyze({str(path)!r}, out={str(scratch / 'run')!r})")


def simulated_hits(count, length=2048):
    """Quantised bursts at 2 MHz, as hits x samples."""
    from tincry.simulate import simulate

    signals = simulate("demo").dataset.waveforms.read()
    return np.array([np.resize(signals[row % len(signals)], length) for row in range(count)], np.float32)


def wood_stream(folder, seed=0):
    """The simulated four-stage test of 1.85e8 samples, written once into `folder`."""
    from tincry.simulate import simulate, write_simulation

    path = Path(folder) / f"wood-{seed}" / "wood.npz"
    return path if path.exists() else write_simulation(simulate("wood", seed=seed), path.parent)
