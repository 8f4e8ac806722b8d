"""Whole commands on real files, with their start and their report, against the first release. It needs git."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from harness import REAL_DATA, race

RELEASE = "ab68f5a"
ROOT = Path(__file__).resolve().parents[2]


def released_source(scratch):
    if not (folder := scratch / RELEASE).exists():
        archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE, "src"], cwd=ROOT)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder / "src"


def command(source, arguments, scratch):
    """With nothing kept of an earlier run, but with Python's compiled modules, as after an installation."""
    environment = os.environ | {"PYTHONPATH": str(source), "PYTHONDONTWRITEBYTECODE": ""}

    def run():
        shutil.rmtree(folder := scratch / "commands", ignore_errors=True)
        folder.mkdir()
        line = [sys.executable, "-m", "tincry", *map(str, arguments)]
        subprocess.run(line, cwd=folder, env=environment, check=True, capture_output=True)

    return run


def main(scratch, rounds=2):
    pla, depth, plate = (REAL_DATA / name for name in ("pla-tensile", "source-depth", "plate-location"))
    places = ["--sensors", plate / "sensors-8.csv", "--positions", plate / "positions.csv"]
    commands = {
        "info, one Vallen test": ["info", pla / "P0_2.pridb"],
        "analyze, one test of 232 hits": ["analyze", pla / "P0_2.pridb"],
        "analyze, a series of six": ["analyze", pla],
        "train, seven mountings": ["train", *sorted(depth.glob("mounting-*")), "--label", "depth"],
        "analyze with location, four plates": ["analyze", *sorted(plate.glob("PLBS8*.pridb")), *places],
        "compare, one position": ["compare", depth / "position-01.npz", "--label", "depth"],
    }
    released = released_source(scratch)
    for name, arguments in commands.items():
        ours, theirs = (command(source, arguments, scratch) for source in (ROOT / "src", released))
        # The release compiles in its first round, and the best counts.
        race(name, ours, theirs, "the first release", target=2, rounds=rounds)
