"""A recipe is every step's settings. The built-in ones are the TOML files in this folder."""
