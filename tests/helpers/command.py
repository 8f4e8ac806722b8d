"""Run the command line in this process."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

import pytest

from tincry.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def tincry(*arguments):
    out, err = io.StringIO(), io.StringIO()
    argv = patch.object(sys, "argv", ["tincry", *map(str, arguments)])
    with argv, redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main()
    return Outcome(stop.value.code, out.getvalue(), err.getvalue())
