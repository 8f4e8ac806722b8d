"""Follow a test while it runs."""

from tincry.workflows.watching.command import watch

__all__ = ["watch"]
