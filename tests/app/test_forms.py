import pytest
from served import Refused

from tincry.app.forms import _docstrings_of, fields
from tincry.core.settings import Settings
from tincry.recipes.recipe import Recipe
from tincry.store.recipes import built_in_recipes, load_recipe, settings_beyond_default


def test_every_setting_has_its_words_and_a_time_or_frequency_its_unit():
    def check(settings):
        assert _docstrings_of(type(settings)).keys() == type(settings).model_fields.keys()
        for _, value in settings:
            if isinstance(value, Settings):
                check(value)

    check(Recipe())
    endings = ("_s", "_hz", "_khz", "_db", "_m", "_mm", "_mm2", "_v")
    assert [key for key, each in fields().items() if key.endswith(endings) and not each.unit] == []


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("detect.hdt_s", "250", 250e-6),
        ("detect.hdt_s", "250,5 µs", 250.5e-6),
        ("detect.hdt_s", " AUTO ", "auto"),
        ("detect.hdt_s", "", None),
        ("segment.length_s", "20", 0.02),
        ("read.rate_hz", "2 000", 2e6),
        ("detect.bandpass_hz", "20, 400", [20e3, 400e3]),
        ("detect.bandpass_hz", "20-400", [20e3, 400e3]),
        ("detect.bandpass_hz", "20 - 400 kHz", [20e3, 400e3]),
        ("detect.bandpass_hz", "2000e-2 400", [20e3, 400e3]),
        ("detect.bandpass_hz", "20,5 to 400", [20.5e3, 400e3]),
        ("locate.speed_m_per_s", "5400", 5400),
        ("locate.speed_m_per_s", "5400; 3000", [5400, 3000]),
        ("locate.close_m", "120", 0.12),
        ("load.width_mm", "22", 22),
        ("cluster.k", "3", 3),
        ("prepare.pca", "all", "all"),
        ("series.group_by", "lay-up, print angle", ["lay-up", "print angle"]),
        ("naming.names", '1 = "matrix"', {"1": "matrix"}),
        ("select.filter", "channel in (1, 2)", "channel in (1, 2)"),
    ],
)
def test_what_people_type_becomes_the_setting_in_si_units(key, text, value):
    assert fields()[key].value_of(text) == value


def test_what_a_field_shows_reads_back_as_the_same_value():
    given = {"naming.rules": [{"name": "a", "low_hz": 0, "high_hz": 1e5}], "read.columns": {"F [k.N]": "load_kn"}}
    for recipe in built_in_recipes():
        given |= settings_beyond_default(load_recipe(recipe))
    for key, value in [*given.items(), *((key, each.default) for key, each in fields().items())]:
        if (field := fields()[key]).kind in ("number", "text", "table") and field.text_of(value):
            assert field.value_of(field.text_of(value)) == (value if field.kind == "table" else pytest.approx(value))


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("locate.speed_m_per_s", "5,400", "may mean 5.4 or 5400"),
        ("locate.speed_m_per_s", "5.4", "at least 50 m/s"),
        ("detect.max_duration_s", "70000", "at most 60000 ms"),
        ("cluster.k", "2.5", "whole number"),
        ("cluster.k", "three", "not a number"),
        ("detect.bandpass_hz", "400; 20", "two rising"),
    ],
)
def test_what_is_refused_is_not_saved(app, key, text, message):
    study = app.study([])
    with pytest.raises(Refused, match=message):
        app.ask("settings/enter", study=study.name, key=key, text=text)
    assert study.settings == {}


def test_a_method_replaces_the_one_before_and_leaves_the_rest(app):
    study = app.study([], settings={"load.width_mm": 22})
    for name in ("wood-stages", "wavelet-cnn", "composite-mechanisms", "default"):
        app.ask("settings/use_method", study=study.name, name=name)
        assert study.recipe == load_recipe(name).changed({"load.width_mm": 22})
        assert [each["name"] for each in app.ask("settings/methods", study=study.name) if each["is_used"]] == [name]
