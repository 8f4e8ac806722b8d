"""Set tincry up in .venv and run it: `python run.py demo`, `python run.py test`, or any tincry command."""

import os
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("tincry needs Python 3.11 or newer.")

root = Path(__file__).resolve().parent
python = root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
testing = sys.argv[1:2] == ["test"]
# Install once, and again when the dependencies change or the folder moves.
stamp = root / ".venv" / ("installed-test" if testing else "installed")
wanted = bytes(root) + (root / "pyproject.toml").read_bytes()

if not (stamp.exists() and stamp.read_bytes() == wanted):
    print("Installing tincry into .venv, which takes a few minutes the first time ...", flush=True)
    if not python.exists():
        venv.create(root / ".venv", with_pip=True)
    if subprocess.call([python, "-m", "pip", "install", "-q", "-e", ".[test]" if testing else "."], cwd=root):
        sys.exit("The installation failed: see the message above.")
    stamp.write_bytes(wanted)

if testing:
    sys.exit(subprocess.call([python, "-m", "pytest", "-n", "auto", *sys.argv[2:]], cwd=root))
sys.exit(subprocess.call([python, "-m", "tincry", *sys.argv[1:]]))
