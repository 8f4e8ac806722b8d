"""What tincry keeps on disk."""

from tincry.store.run import FORMAT_VERSION, Run, check_target, load_run, staged, write_run

__all__ = ["FORMAT_VERSION", "Run", "check_target", "load_run", "staged", "write_run"]
