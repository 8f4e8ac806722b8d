"""The command line: arguments, progress and exit codes."""

from tincry.cli.app import main

__all__ = ["main"]
