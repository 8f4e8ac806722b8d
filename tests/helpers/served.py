"""`tincry view` as a process of its own."""

import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def served(run, *options, port=0):
    command = [sys.executable, "-m", "tincry", "view", run, "--no-browser", "--port", port, *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()
