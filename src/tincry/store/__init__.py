"""What tincry keeps on disk."""

from tincry.store.model import ModelFile, read_model
from tincry.store.run import FORMAT_VERSION, Run, check_target, load_run, staged, write_run

__all__ = ["FORMAT_VERSION", "ModelFile", "Run", "check_target", "load_run", "read_model", "staged", "write_run"]
