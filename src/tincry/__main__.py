"""`python -m tincry`, for when the `tincry` command is not on the path."""

from tincry.cli import main

if __name__ == "__main__":
    main()
