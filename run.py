"""Set tincry up in .venv and run it: the app, or `python run.py test`, or any tincry command."""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path


def fail(message):
    print(message, file=sys.stderr)
    # The window that a double click opens would close before this is read.
    if os.name == "nt" and not sys.argv[1:]:
        input("Press Enter to close this window.")
    sys.exit(1)


if sys.version_info < (3, 11):  # noqa: UP036
    fail("tincry needs Python 3.11 or newer.")

root = Path(__file__).resolve().parent
python = root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
arguments = sys.argv[1:] or ["app"]
testing = arguments[0] == "test"
# Install once, and again when the dependencies change or the folder moves.
stamp = root / ".venv" / ("installed-test" if testing else "installed")
wanted = bytes(root) + (root / "pyproject.toml").read_bytes()

if not (stamp.exists() and stamp.read_bytes() == wanted):
    print("Installing tincry into .venv, which takes a few minutes the first time ...", flush=True)
    if not python.exists():
        venv.create(root / ".venv", with_pip=True)
    if subprocess.call([python, "-m", "pip", "install", "-q", "-e", ".[test]" if testing else "."], cwd=root):
        fail("The installation failed: see the message above.")
    stamp.write_bytes(wanted)

if testing:
    os.chdir(root)
# A core that runs out of tests takes some from the other, as the slowest come last.
tests = ["pytest", "-n", "auto", "--dist", "worksteal", *arguments[1:]]
command = [python, "-m", *(tests if testing else ["tincry", *arguments])]
if os.name != "nt":
    os.execv(python, command)
# Windows cannot replace a process. The command hears Ctrl+C itself, and must be waited for while it saves.
for number in (signal.SIGINT, signal.SIGBREAK):
    signal.signal(number, lambda *_: None)
if (status := subprocess.call(command)) and not sys.argv[1:]:
    fail("tincry has stopped: see the message above.")
sys.exit(status)
