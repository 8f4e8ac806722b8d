"""How hits are detected, measured, grouped, given their load and chosen."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from tincry.core.settings import Auto, PathText, Settings
from tincry.readers.side.specimens import SIZES, kind_of_test
from tincry.readers.tables.headings import headings_for

Span = Annotated[float, Field(gt=0, le=60)]
SpanOrZero = Annotated[float, Field(ge=0, le=60)]
_SIZE_SETTINGS = {each: each.name.replace("_m", "_mm") for each in SIZES if each.name != "height_m"}


class DetectSettings(Settings):
    """Detection in continuous recordings. The threshold and PDT also serve waveforms whose file states none."""

    threshold_db: Annotated[float, Field(ge=-200, le=300)] | Auto = "auto"
    noise_deviations: PositiveFloat = 7.5
    # The baseline follows hum and drift, and an automatic threshold the noise.
    floating: bool = True
    bandpass_hz: tuple[NonNegativeFloat, ...] = ()
    # Filter stored hits and detect them again in their waveforms. By default, if there is a band.
    stored_hits: bool | Auto = "auto"
    pdt_s: Span | Auto = "auto"
    hdt_s: Span | Auto = "auto"
    hlt_s: SpanOrZero | Auto = "auto"
    pretrigger_s: SpanOrZero | Auto = "auto"
    max_duration_s: Span | Auto = "auto"

    @property
    def acts_on_stored_hits(self) -> bool:
        return bool(self.bandpass_hz) if self.stored_hits == "auto" else self.stored_hits

    @field_validator("bandpass_hz")
    @classmethod
    def _two_rising_edges(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if edges and (len(edges) != 2 or edges[0] >= edges[1]):
            raise ValueError("give two rising frequencies in hertz, such as [20e3, 400e3], or [] for no filter.")
        return edges


class SegmentSettings(Settings):
    """With a length, continuous recordings are cut into segments in place of hits."""

    length_s: SpanOrZero = 0
    count_window_s: Span = 0.002


class SelectSettings(Settings):
    """Which hits are analysed. The others stay in the table."""

    filter: str = ""
    pulser: bool = False


class EventSettings(Settings):
    # Hits on other channels within this time of an event's first hit belong to it.
    window_s: Annotated[float, Field(ge=0, le=60)] | Auto = "auto"


class Parametric(Settings):
    """A parametric input as `scale` × its value + `offset`, under a `name` that ends in the unit."""

    name: Annotated[str, Field(min_length=1)] = "load_n"
    scale: float = 1.0
    offset: float = 0.0


class LoadSettings(Settings):
    file: PathText = ""
    # Added to the load file's times to give AE times.
    offset_s: float | Auto = "auto"
    # Whether a run ends where the offset of `file` is not certain, or goes on and draws the candidates.
    stop_if_unsure: bool = True
    # A table with a row for each source.
    specimens: PathText = ""
    # Labels from the sources' names, such as P{orientation}_{number}.
    names: str = ""
    # The kind of test and the size of every specimen for which the table gives none. 0 is no size.
    test: str = ""
    width_mm: NonNegativeFloat = 0
    thickness_mm: NonNegativeFloat = 0
    diameter_mm: NonNegativeFloat = 0
    area_mm2: NonNegativeFloat = 0
    gauge_length_mm: NonNegativeFloat = 0
    span_mm: NonNegativeFloat = 0
    inner_span_mm: NonNegativeFloat = 0
    # By the input's name, such as pa0 or para1.
    parametrics: dict[str, Parametric] = {}  # noqa: RUF012 (pydantic copies defaults)

    @model_validator(mode="before")
    @classmethod
    def _sizes_in_millimetres(cls, values: Any) -> Any:
        """A size may come in any unit, such as width_in."""
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        for column, name in _SIZE_SETTINGS.items():
            others = [str(key) for key in values if key != name]
            for found in headings_for(column, others):
                key, units = others[found.position], column.units or {}
                if found.unit not in units:
                    raise ValueError(f"the size {key!r} states no unit. Name it {name}.")
                if not isinstance(size := values.pop(key), int | float):
                    raise ValueError(f"{key} = {size!r} should be a number.")
                values[name] = size * float(units[found.unit] / units[name.rpartition("_")[2]])
        return values

    @field_validator("test")
    @classmethod
    def _is_a_kind_of_test(cls, text: str) -> str:
        if text and kind_of_test(text) in (None, "other"):
            raise ValueError(f"{text!r} should be tension, compression, three-point bending or four-point bending.")
        return text

    @property
    def sizes(self) -> dict[str, float]:
        """Those that are given, in SI units and named as in the table of specimens."""
        return {
            column.name: size / (1e6 if name == "area_mm2" else 1e3)
            for column, name in _SIZE_SETTINGS.items()
            if (size := getattr(self, name))
        }


class HitFeatureSettings(Settings):
    """The columns that every hit with a waveform gets."""

    weight: Literal["power", "magnitude"] = "power"
    band_edges_hz: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=2, max_length=101)] = (
        0, 150e3, 300e3, 450e3, 600e3, 900e3, 1200e3,
    )  # fmt: skip
    rolloff: Annotated[float, Field(gt=0, le=1)] = 0.95
    remove_offset: bool = True

    @field_validator("band_edges_hz")
    @classmethod
    def _edges_rise(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("the edges must rise.")
        return edges
