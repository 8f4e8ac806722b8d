"""The forms for a study's settings, and the built-in recipes to start from."""

from tincry.app.desk import Desk
from tincry.app.forms import fields
from tincry.app.questions import AboutStudy
from tincry.core.errors import InputError
from tincry.core.options import OPTIONS
from tincry.core.settings import Settings, setting_in
from tincry.store.recipes import built_in_recipes, load_recipe, settings_beyond_default


class Entry(AboutStudy):
    key: str
    text: str


class Method(AboutStudy):
    name: str


def schema(desk: Desk, _: Settings) -> dict[str, object]:
    """`flags` gives the setting for each option of the command line, which messages may name."""
    described = {
        key: {name: getattr(each, name) for name in ("title", "unit", "hint", "sections", "kind", "choices", "default")}
        | {"default_text": each.text_of(each.default)}
        for key, each in fields().items()
    }
    flags = {each.usage.split()[0]: each.setting for each in OPTIONS.values() if each.usage and each.setting}
    return {"fields": described, "flags": flags}


def texts(desk: Desk, question: AboutStudy) -> dict[str, str]:
    """Of the settings that differ from their defaults."""
    values = desk.study(question.study).recipe.model_dump(mode="json")
    own = {key: setting_in(values, key) for key in fields()}
    return {key: each.text_of(own[key]) for key, each in fields().items() if own[key] != each.default}


def enter(desk: Desk, entry: Entry) -> None:
    if entry.key not in fields():
        raise InputError(f"There is no setting {entry.key!r}.")
    desk.study(entry.study).change({entry.key: fields()[entry.key].value_of(entry.text)})


def methods(desk: Desk, question: AboutStudy) -> list[dict[str, object]]:
    own = settings_beyond_default(desk.study(question.study).recipe)
    return [
        {"name": name, "description": each.get("description", ""), "is_used": each.items() <= own.items()}
        for name, each in _built_in().items()
    ]


def use_method(desk: Desk, question: Method) -> None:
    """What no built-in recipe sets, such as the sensors or the load, stays."""
    recipes = _built_in()
    if question.name not in recipes:
        raise InputError(f"There is no recipe {question.name!r}.")
    others = dict.fromkeys(key for each in recipes.values() for key in each)
    desk.study(question.study).change(others | recipes[question.name])


def _built_in() -> dict[str, dict[str, object]]:
    return {name: settings_beyond_default(load_recipe(name)) for name in built_in_recipes()}


ANSWERS = (schema, texts, enter, methods, use_method)
