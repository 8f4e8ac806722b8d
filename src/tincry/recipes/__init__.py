"""A recipe is every step's settings. The built-in ones are the TOML files in this folder."""

from tincry.recipes.recipe import Recipe, built_in_recipes, load_recipe, parse_setting

__all__ = ["Recipe", "built_in_recipes", "load_recipe", "parse_setting"]
