"""The base of every step's settings."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import core_schema

from tincry.core.errors import InputError, suggest

# TOML has no null, so a setting that tincry works out for itself says "auto".
Auto = Literal["auto"]
# One name may stand without brackets.
Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
# A file or a run folder, or "" for none.
PathText = Annotated[str, Field(json_schema_extra={"format": "path"})]


class Settings(BaseModel):
    """Frozen settings that refuse unknown keys.

    The app shows the docstring below a recipe's setting: its title, with the unit that people type it in, and a hint.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, Mapping):
            for key in values:
                if key not in cls.model_fields:
                    raise ValueError(f"there is no setting {key!r}. {suggest(str(key), cls.model_fields)}")
        return values

    @classmethod
    def checked(cls, values: Mapping[str, Any], origin: str = "Settings") -> Self:
        """Build from a user's values, with one readable message for the first fault."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{origin}: {_describe(error, values)}") from None


def path_keys(settings: type[Settings]) -> Iterator[str]:
    """The dotted keys of the settings that are a `PathText`."""
    for name, field in settings.model_fields.items():
        if isinstance(field.default, Settings):
            yield from (f"{name}.{key}" for key in path_keys(type(field.default)))
        elif field.json_schema_extra == {"format": "path"}:
            yield name


def _describe(error: ValidationError, values: Mapping[str, Any]) -> str:
    faults = error.errors()
    key = _key_of(faults[0]["loc"], values)
    if faults[0]["type"] == "value_error":
        reason = str(faults[0]["ctx"]["error"])
        return f"in [{key}], {reason}" if key else reason
    # A union reports one fault for each of its members.
    wanted = [fault["msg"].removeprefix("Input ") for fault in faults if _key_of(fault["loc"], values) == key]
    return f"{key} = {faults[0]['input']!r} {', or '.join(dict.fromkeys(wanted))}."


def _key_of(location: tuple[int | str, ...], values: Any) -> str:
    """The dotted key, without the names that pydantic adds for the members of a union."""
    parts = []
    for part in location:
        if not (isinstance(values, Mapping) and part in values):
            break
        parts.append(str(part))
        values = values[part]
    return ".".join(parts)


def setting_in(values: Mapping[str, Any], key: str) -> Any:
    """The value at a dotted key, or None.

    >>> setting_in({"cluster": {"k": 2}}, "cluster.k"), setting_in({}, "cluster.k")
    (2, None)
    """
    head, dot, rest = key.partition(".")
    return setting_in(values.get(head, {}), rest) if dot else values.get(head)


def overridden(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Nested `values` with the dotted keys of `changes` replaced. A change to None is no change.

    >>> overridden({"cluster": {"k": 2, "max_k": 6}}, {"cluster.k": 3, "seed": None})
    {'cluster': {'k': 3, 'max_k': 6}}
    """
    result = dict(values)
    for key, value in changes.items():
        head, dot, rest = str(key).partition(".")
        table = result.get(head)
        if value is None:
            continue
        if dot or (isinstance(value, Mapping) and isinstance(table, Mapping)):
            result[head] = overridden(table if isinstance(table, Mapping) else {}, {rest: value} if dot else value)
        else:
            result[head] = value
    return result


def read_toml(path: Path) -> dict[str, Any]:
    try:
        content = path.read_bytes()
        # Windows' shell writes UTF-16.
        return tomllib.loads(content.decode(json.detect_encoding(content)))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}. Mend it and save it as UTF-8.") from None


def name_of_choice(choice: object) -> str:
    """A method's or a feature set's name, or that of the user's own estimator or function."""
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)


@dataclass(frozen=True)
class OneOf:
    """Marks a setting that takes one of these names, or from Python an object of the user's own with this method."""

    names: tuple[str, ...]
    own_has: str = ""

    def _own(self, value: object) -> object:
        name = name_of_choice(value)
        if isinstance(value, type):
            raise ValueError(f"{name} is a class. Give one of its kind, with brackets: {name}().")
        # A recipe holds only the name.
        if name in self.names:
            raise ValueError(f"tincry has its own {name!r}. Give yours another name.")
        return value

    def __get_pydantic_core_schema__(self, *_: object) -> core_schema.CoreSchema:
        return core_schema.no_info_wrap_validator_function(
            lambda value, by_name: self._own(value) if hasattr(value, self.own_has) else by_name(value),
            core_schema.literal_schema(list(self.names)),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda value, info: name_of_choice(value) if info.mode_is_json() else value, info_arg=True
            ),
        )


class Method(NamedTuple):
    """A clusterer or a classifier. `is_compared` says whether `compare` tries it unless told otherwise.

    Its class is only named, as `module:Class`, since a recipe must not wait for scikit-learn to be imported.
    """

    title: str
    where: str
    is_compared: bool = True

    @property
    def estimator(self) -> type[Any]:
        return resolve_name(self.where)

    def made_with(self, values: Mapping[str, object]) -> Any:
        """Each of its parameters takes the value of the same name, if there is one."""
        estimator = self.estimator()
        return estimator.set_params(**{name: values[name] for name in estimator.get_params() if name in values})
