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
    """Threshold (dB). Over 1 µV at the sensor. By default it follows the noise."""
    noise_deviations: PositiveFloat = 7.5
    """Automatic threshold. In deviations of the noise."""
    floating: bool = True
    """Floating baseline. The baseline follows hum and drift, and an automatic threshold the noise."""
    bandpass_hz: tuple[NonNegativeFloat, ...] = ()
    """Band (kHz). Its lower and upper edge, such as 100 to 400, or nothing for no filter."""
    stored_hits: bool | Auto = "auto"
    """Detect stored hits again. Their waveforms are filtered and measured anew. By default, if there is a band."""
    pdt_s: Span | Auto = "auto"
    """Peak definition time (µs). A hit's peak is final after this long without a higher one."""
    hdt_s: Span | Auto = "auto"
    """Hit definition time (µs). A hit ends after this long without a crossing."""
    hlt_s: SpanOrZero | Auto = "auto"
    """Hit lockout time (µs). The channel is deaf for this long after a hit."""
    pretrigger_s: SpanOrZero | Auto = "auto"
    """Pre-trigger (µs). A hit's waveform starts this early."""
    max_duration_s: Span | Auto = "auto"
    """Longest hit (ms). A longer one is cut."""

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
    """Length of a segment (ms). With one, continuous recordings are cut into segments in place of hits."""
    count_window_s: Span = 0.002
    """Window for counting events (ms)."""


class SelectSettings(Settings):
    """Which hits are analysed. The others stay in the table."""

    filter: str = ""
    """Filter. Only these hits are analysed, such as amplitude_db > 45 and not saturated."""
    pulser: bool = False
    """Analyse sensor-test pulses too."""


class EventSettings(Settings):
    window_s: Annotated[float, Field(ge=0, le=60)] | Auto = "auto"
    """Event window (µs). Hits on other channels within this time of an event's first hit belong to it."""


class Parametric(Settings):
    """A parametric input as `scale` × its value + `offset`, under a `name` that ends in the unit."""

    name: Annotated[str, Field(min_length=1)] = "load_n"
    scale: float = 1.0
    offset: float = 0.0


class LoadSettings(Settings):
    file: PathText = ""
    """Load file. The testing machine's curve. By default, one that lies beside each recording."""
    offset_s: float | Auto = "auto"
    """Offset of the load (s). Added to the load file's times to give AE times."""
    stop_if_unsure: bool = True
    """Stop if the offset is not certain. Else a run with a given load file goes on, and draws the candidates."""
    specimens: PathText = ""
    """Table of specimens. A row for each recording."""
    names: str = ""
    """Pattern of names. Gives groups from the recordings' names, such as P{orientation}_{number}."""
    test: str = ""
    """Kind of test. Tension, compression, three-point bending or four-point bending, where the table gives none."""
    width_mm: NonNegativeFloat = 0
    """Width (mm). This and the sizes below serve each specimen for which the table gives none. 0 is no size."""
    thickness_mm: NonNegativeFloat = 0
    """Thickness (mm)."""
    diameter_mm: NonNegativeFloat = 0
    """Diameter (mm)."""
    area_mm2: NonNegativeFloat = 0
    """Area (mm²)."""
    gauge_length_mm: NonNegativeFloat = 0
    """Gauge length (mm)."""
    span_mm: NonNegativeFloat = 0
    """Span (mm)."""
    inner_span_mm: NonNegativeFloat = 0
    """Inner span (mm)."""
    parametrics: dict[str, Parametric] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Parametric inputs. The name, scale and offset of each, by its own name, such as pa0 or para1."""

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
    """Weight of the spectrum. For the centroid and the other measures of frequency."""
    band_edges_hz: Annotated[tuple[NonNegativeFloat, ...], Field(min_length=2, max_length=101)] = (
        0, 150e3, 300e3, 450e3, 600e3, 900e3, 1200e3,
    )  # fmt: skip
    """Edges of the partial powers (kHz)."""
    rolloff: Annotated[float, Field(gt=0, le=1)] = 0.95
    """Roll-off. The share of the spectrum that lies below the roll-off frequency."""
    remove_offset: bool = True
    """Take a waveform's offset off."""

    @field_validator("band_edges_hz")
    @classmethod
    def _edges_rise(cls, edges: tuple[float, ...]) -> tuple[float, ...]:
        if any(low >= high for low, high in pairwise(edges)):
            raise ValueError("the edges must rise.")
        return edges
