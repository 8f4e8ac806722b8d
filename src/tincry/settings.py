"""The base of every step's settings."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from tincry.errors import InputError, suggest

# TOML has no null, so a setting that tincry works out for itself says "auto".
Auto = Literal["auto"]


class Settings(BaseModel):
    """Frozen settings that refuse unknown keys."""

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


def overridden(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Nested `values` with the dotted keys of `changes` replaced. A change to None is no change.

    >>> overridden({"cluster": {"k": 2, "max_k": 6}}, {"cluster.k": 3, "seed": None})
    {'cluster': {'k': 3, 'max_k': 6}}
    """
    result = dict(values)
    for key, value in changes.items():
        head, dot, rest = key.partition(".")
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
