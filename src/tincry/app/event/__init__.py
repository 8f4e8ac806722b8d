"""One event with its sensors side by side, and the modes of a plate over a hit."""
