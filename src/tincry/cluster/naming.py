"""Names for clusters. They stay neutral numbers until the user says what they are."""

from typing import Self

import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt, model_validator

from tincry.errors import InputError
from tincry.settings import Settings

UNKNOWN = "unknown"
# A cluster takes a library's label if this share of its hits are familiar to the library and have that label.
LIBRARY_SHARE = 0.6


class FrequencyRule(Settings):
    """A cluster whose median frequency lies from `low_hz` up to `high_hz` takes the name."""

    name: str
    low_hz: NonNegativeFloat = 0
    high_hz: NonNegativeFloat = 1e12

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low_hz >= self.high_hz:
            raise ValueError(f"the rule {self.name!r} needs low_hz below high_hz.")
        return self


class NamingSettings(Settings):
    """A name given by number wins over the library, and the library over the rules."""

    names: dict[PositiveInt, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    library: str = ""
    rules: tuple[FrequencyRule, ...] = ()
    rule_column: str = "peak_frequency_hz"


def names_by_number(clusters: pd.Series, settings: NamingSettings) -> dict[int, str]:
    if absent := sorted(set(settings.names) - set(clusters.dropna())):
        raise InputError(
            f"naming.names names cluster {absent[0]}, but there are {clusters.nunique()} clusters. "
            "Fix the number of clusters with --clusters, or drop that name."
        )
    return dict(settings.names)


def names_by_rules(clusters: pd.Series, frequencies_hz: pd.Series, settings: NamingSettings) -> dict[int, str]:
    """The first rule that fits."""
    medians = frequencies_hz.groupby(clusters).median().items()
    return {
        number: rule.name for number, hz in medians for rule in settings.rules[::-1] if rule.low_hz <= hz < rule.high_hz
    }


def names_by_library(clusters: pd.Series, matches: pd.Series) -> dict[int, str]:
    """`matches` holds the library's label of each hit, and nothing where the hit is unlike all of its own."""
    shares = matches.groupby(clusters).value_counts(normalize=True, dropna=False)
    return {number: name for (number, name), share in shares.items() if share >= LIBRARY_SHARE and pd.notna(name)}
