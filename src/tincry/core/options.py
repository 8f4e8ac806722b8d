"""The options of the steps, for Python and the command line alike. Most stand for one setting."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Protocol, TypedDict, get_args

from tincry.core.jobs import Jobs

if TYPE_CHECKING:
    from tincry.recipes.recipe import Recipe

_ANALYSES = "analyze compare train predict"
_ALL = f"{_ANALYSES} watch"

# Given a waveform in volts, as a NumPy array, and its rate in hertz.
FeatureFunction = Callable[[Any, float], Mapping[str, float]]


class Estimator(Protocol):
    """One of scikit-learn's, or one that behaves like them."""

    def fit(self, X: Any, y: Any = None) -> Any: ...


class Option(NamedTuple):
    """`usage` is the flag with the name of its value, and `commands` are those that take it."""

    setting: str
    usage: str = ""
    kind: type = str
    help: str = ""
    commands: str = _ANALYSES


# fmt: off
class Options(TypedDict, total=False):
    """The keywords that every step and every whole analysis takes. `settings` overrides the rest."""

    recipe: Annotated["str | Path | Recipe | None", Option(
        "", "--recipe NAME|FILE", str, "A built-in recipe or a TOML file.", "info analyze compare train predict watch")]
    settings: Annotated[Mapping[str, object] | None, Option(
        "", "--set KEY=VALUE", list[str], "Change one setting. May be repeated.", f"info simulate {_ALL}")]
    clusters: Annotated[int | None, Option(
        "cluster.k", "--clusters K", int, "The number of clusters. Default: chosen.", "analyze compare")]
    method: Annotated[str | Estimator | None, Option("cluster.method")]
    sets: Annotated[Sequence[str | FeatureFunction] | FeatureFunction | None, Option("features.sets")]
    library: Annotated[str | Path | None, Option(
        "naming.library", "--library MODEL", Path, "Name the clusters by this reference library.", "analyze")]
    sensors: Annotated[str | Path | None, Option(
        "locate.sensors", "--sensors CSV", Path, "The sensors' positions (channel, x_mm, y_mm), or a .vaex.",
        "analyze train predict watch")]
    speed_m_per_s: Annotated[float | Sequence[float] | None, Option(
        "locate.speed_m_per_s", "--speed M_PER_S", float, "The wave speed. Default: calibrated or estimated.",
        "analyze predict watch")]
    positions: Annotated[str | Path | None, Option(
        "locate.positions", "--positions CSV", Path, "Breaks at known positions (source, time_s, x_mm, y_mm).",
        "analyze train predict")]
    calibration: Annotated[str | Path | None, Option(
        "locate.calibration", "--calibration RUN", Path, "Locate with the calibration of a run made with --positions.",
        "analyze predict watch")]
    load: Annotated[str | Path | None, Option(
        "load.file", "--load FILE", Path, "The testing machine's curve: time, load, strain.", f"info {_ALL}")]
    load_offset_s: Annotated[float | None, Option(
        "load.offset_s", "--load-offset S", float, "The AE time at which the load file's time is 0. Default: found.",
        _ALL)]
    specimens: Annotated[str | Path | None, Option(
        "load.specimens", "--specimens CSV", Path, "A row for each source: its size, group, load_file and more.",
        f"info {_ANALYSES}")]
    names: Annotated[str | None, Option(
        "load.names", "--names PATTERN", str, 'Labels from the files\' names, such as "P{orientation}_{number}".',
        f"info {_ANALYSES}")]
    filter: Annotated[str | None, Option(
        "select.filter", "--filter TEXT", str, 'Use only these hits, such as "amplitude_db > 45".', _ALL)]
    rate_hz: Annotated[float | None, Option(
        "read.rate_hz", "--rate HZ", float, "The sampling rate, for files that state none.", f"info {_ALL}")]
    gain_db: Annotated[float | None, Option(
        "read.gain_db", "--gain DB", float, "The preamplifier's gain, for files that state none.", f"info {_ALL}")]
    encoding: Annotated[str | None, Option(
        "read.encoding", "--encoding NAME", str, "The code page of text that is not Unicode, such as cp1250.",
        f"info {_ALL}")]
    threshold_db: Annotated[float | None, Option(
        "detect.threshold_db", "--threshold DB", float, "The threshold over 1 µV. Default: from the noise.", _ALL)]
    seed: Annotated[int | None, Option(
        "seed", "--seed N", int, "The seed of everything random.", "demo simulate analyze compare train")]
    scheduler: Annotated[str | None, Option("", "--scheduler ADDRESS", str, "Work on this Dask scheduler's workers.")]
    jobs: Annotated[Jobs | int | None, Option(
        "", "--jobs N", int, "Cores to use. Default: all.", f"demo simulate {_ALL}")]
# fmt: on

OPTIONS: dict[str, Option] = {name: get_args(hint)[1] for name, hint in Options.__annotations__.items()}
