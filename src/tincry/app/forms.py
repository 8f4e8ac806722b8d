"""The fields of the app's forms, made from the recipe's schema, and their values as people type them."""

import ast
import inspect
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import pandas as pd
import tomli_w

from tincry.core.errors import InputError
from tincry.core.quantities import feature_name
from tincry.core.settings import Settings
from tincry.readers.text.numbers import read_numbers
from tincry.recipes.recipe import Recipe

_TITLE = re.compile(r"(?P<title>.*?)(?: \((?P<unit>[^()]+)\))?\.(?: (?P<hint>.*))?")
# By the end of a setting's name and the unit in its title.
_PER_SI = {("s", "µs"): 1e6, ("s", "ms"): 1e3, ("hz", "kHz"): 1e-3, ("m", "mm"): 1e3}
# A comma may be a decimal one, so it parts numbers only before a space. A dash before a number alone is its sign.
_BETWEEN_NUMBERS = re.compile(r"\s*(?:;|,\s|\bto\b|(?<=\d)[-\u2013]|\s[-\u2013]\s)\s*|\s+")


@dataclass(frozen=True)
class Field:
    """`shapes` are the JSON schemas that its value may have, and `sections` the titles of the tables that hold it."""

    key: str
    title: str
    unit: str
    hint: str
    sections: tuple[str, ...]
    shapes: list[dict[str, Any]]
    default: Any

    @property
    def _members(self) -> list[dict[str, Any]]:
        """The shapes, with those of a list's members in place of the list's."""
        return [each for shape in self.shapes for each in shape.get("prefixItems", [shape.get("items", shape)])]

    @property
    def _takes_a_list(self) -> bool:
        return any(each.get("type") == "array" for each in self.shapes)

    @property
    def _per_si(self) -> float:
        return _PER_SI.get((self.key.rpartition("_")[2], self.unit), 1)

    @property
    def kind(self) -> str:
        types = {each.get("type", "object") for each in self._members}
        if self.shapes[0].get("format") == "path":
            return "path"
        if "object" in types:
            return "table"
        if types & {"number", "integer"}:
            return "number"
        if types == {"boolean"}:
            return "switch"
        if self.choices:
            return "choices" if self._takes_a_list else "choice"
        return "text"

    @property
    def choices(self) -> list[Any]:
        named = [name for each in self._members for name in each.get("enum", [])]
        named += [True, False] * any(each.get("type") == "boolean" for each in self._members)
        return ["auto"] * (bool(named) and self.default == "auto" and not self._takes_a_list) + named

    def text_of(self, value: Any) -> str:
        if value == "auto":
            return ""
        if self.kind == "table":
            return tomli_w.dumps({self.key.rpartition(".")[2]: value}) if value else ""
        if isinstance(value, list):
            return ("; " if self.kind == "number" else ", ").join(map(self.text_of, value))
        return f"{value * self._per_si:.12g}" if self.kind == "number" and not isinstance(value, str) else str(value)

    def value_of(self, text: str) -> Any:
        """None, which stands for the default, for no text."""
        if not (text := text.strip()):
            return None
        if word := next((each["const"] for each in self.shapes if each.get("const") == text.lower()), None):
            return word
        if self.kind == "table":
            return self._table_of(text)
        if self.kind != "number":
            return [name.strip() for name in re.split("[,;]", text) if name.strip()] if self._takes_a_list else text
        numbers = self._numbers_of(text.removesuffix(self.unit).strip())
        return numbers[0] if len(numbers) == 1 and self.shapes[0]["type"] != "array" else numbers

    def _table_of(self, text: str) -> Any:
        try:
            table = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f'{self.title}: write lines such as name = "value". {error}.') from None
        return table.get(self.key.rpartition(".")[2], table)

    def _numbers_of(self, text: str) -> list[float]:
        parts = _BETWEEN_NUMBERS.split(text) if self._takes_a_list else [text]
        cells = pd.DataFrame({self.title: parts}, dtype="str")
        typed = read_numbers(cells, lambda _: "Not saved", point_is_decimal=True)[self.title].tolist()
        limits = self._members[0]
        is_whole = limits["type"] == "integer"
        for each in typed:
            if each != each or (is_whole and each % 1):
                raise InputError(f"{self.title} needs a {'whole ' * is_whole}number.")
            self._check_limits(each / self._per_si, limits)
        return [int(each) if is_whole else float(f"{each / self._per_si:.15g}") for each in typed]

    def _check_limits(self, value: float, limits: dict[str, Any]) -> None:
        """The recipe would refuse it too, but in SI units."""
        for name, words, is_kept in (
            ("minimum", "at least", float.__ge__),
            ("exclusiveMinimum", "over", float.__gt__),
            ("maximum", "at most", float.__le__),
            ("exclusiveMaximum", "under", float.__lt__),
        ):
            if name in limits and not is_kept(value, limits[name]):
                raise InputError(f"{self.title} must be {words} {self.text_of(limits[name])} {self.unit}".strip() + ".")


@cache
def fields() -> dict[str, Field]:
    """Of every setting of a recipe, by its dotted key."""
    schemas = Recipe.model_json_schema()
    return {each.key: each for each in _fields_of(Recipe(), schemas["$defs"] | {"Recipe": schemas}, "", ())}


def _fields_of(settings: Settings, schemas: dict[str, Any], prefix: str, sections: tuple[str, ...]) -> Iterator[Field]:
    words, defaults = _docstrings_of(type(settings)), settings.model_dump(mode="json")
    for name, value in settings:
        found = _TITLE.fullmatch(words.get(name, f"{feature_name(name)}."))
        assert found, f"the docstring of {name} ends in a full stop"
        if isinstance(value, Settings):
            yield from _fields_of(value, schemas, f"{prefix}{name}.", (*sections, found["title"]))
        else:
            schema = schemas[type(settings).__name__]["properties"][name]
            title, unit, hint = found.groups("")
            yield Field(prefix + name, title, unit, hint, sections, schema.get("anyOf", [schema]), defaults[name])


def _docstrings_of(settings: type[Settings]) -> dict[str, str]:
    """pydantic can read them too, but does so at each import, which would slow every command."""
    [declared] = ast.parse(inspect.getsource(settings)).body
    assert isinstance(declared, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in pairwise(declared.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
