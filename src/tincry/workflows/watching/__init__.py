"""Follow a test while it runs."""

from tincry.workflows.watching.loop import watch

__all__ = ["watch"]
