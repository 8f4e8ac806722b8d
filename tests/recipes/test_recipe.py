import pytest

from tincry import InputError
from tincry.store.recipes import built_in_recipes, load_recipe


@pytest.mark.parametrize("name", built_in_recipes())
def test_a_printed_recipe_loads_as_itself_even_from_notepad(name, tmp_path):
    recipe = load_recipe(name).changed({"detect.bandpass_hz": [2e4, 4e5], "seed": 3})
    (tmp_path / "mine.toml").write_text(recipe.to_toml(), encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(tmp_path / "mine.toml") == recipe
    assert recipe.description


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"detect.treshold_db": 40}, r"in \[detect\].*Did you mean 'threshold_db'"),
        ({"clusters.k": 3}, "Did you mean 'cluster'"),
        ({"cluster.k": 0}, "cluster.k = 0 should be greater than or equal to 1, or should be 'auto'"),
        ({"detect.hdt_s": float("nan")}, "detect.hdt_s"),
        ({"detect.bandpass_hz": [3, 1]}, "two rising frequencies"),
    ],
)
def test_faults_name_the_setting(changes, message):
    with pytest.raises(InputError, match=message):
        load_recipe().changed(changes)


def test_an_unknown_recipe_suggests_a_known_one():
    with pytest.raises(InputError, match="Did you mean 'default'"):
        load_recipe("defualt")
