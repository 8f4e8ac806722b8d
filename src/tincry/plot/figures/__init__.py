"""The public figures, by subject. Each module's `__all__` puts them into `tincry.plot`."""
