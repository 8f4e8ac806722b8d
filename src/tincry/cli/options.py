"""The options that several commands share."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from tincry.errors import InputError

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Files or folders.", show_default=False)]
Model = Annotated[Path, Argument(metavar="MODEL", help="A model.tincry, or the run folder that holds it.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The folder to write. Default: tincry-NAME.")]
RecipeName = Annotated[str, Option("--recipe", metavar="NAME|FILE", help="A built-in recipe or a TOML file.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one setting. May be repeated.")
]
Rate = Annotated[float | None, Option(metavar="HZ", help="The sampling rate, for files that state none.")]
Gain = Annotated[float | None, Option(metavar="DB", help="The preamplifier's gain, for files that state none.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The code page of text that is not Unicode, such as cp1250.")
]
Threshold = Annotated[
    float | None, Option(metavar="DB", help="The detection threshold over 1 µV. Default: from the noise.")
]
Filter = Annotated[
    str | None, Option("--filter", metavar="TEXT", help='Use only these hits, such as "amplitude_db > 45".')
]
Clusters = Annotated[int | None, Option(metavar="K", help="The number of clusters. Default: chosen.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="A column of known classes, or source or folder.")]
Labels = Annotated[
    list[Path] | None,
    Option(metavar="CSV|RUN", help="A table of labels, or a run that was labelled in view. May be repeated."),
]
Stages = Annotated[Path | None, Option(metavar="CSV", help="A table of start_s, end_s and label.")]
Group = Annotated[str | None, Option(metavar="COLUMN", help="Hold out whole values of this column. Default: source.")]
Library = Annotated[Path | None, Option(metavar="MODEL", help="Name the clusters by this reference library.")]
Sensors = Annotated[
    Path | None, Option(metavar="CSV", help="The sensors' positions (channel, x_mm, y_mm), or a .vaex.")
]
Positions = Annotated[
    Path | None, Option(metavar="CSV", help="Breaks at known positions (source, time_s, x_mm, y_mm).")
]
Speed = Annotated[float | None, Option(metavar="M_PER_S", help="The wave speed. Default: calibrated or estimated.")]
Load = Annotated[Path | None, Option(metavar="FILE", help="The testing machine's curve: time, load, strain.")]
LoadOffset = Annotated[
    float | None, Option(metavar="S", help="The AE time at which the load file's time is 0. Default: estimated.")
]
Specimens = Annotated[
    Path | None, Option(metavar="CSV", help="Each source's load_file, load_offset_s, start_s, end_s and own columns.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The seed of everything random.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask scheduler's workers.")]
Workers = Annotated[int | None, Option("--jobs", metavar="N", min=1, help="Cores to use. Default: all.")]


class Command(TyperCommand):
    """Refuses an option that is given twice, of which the last would silently win."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, times in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                advice = 'Join the conditions with "and".' if option.name == "filter" else "Give it once."
                raise InputError(f"{option.opts[0]} is given {times} times. {advice}")
        return super().parse_args(ctx, args)


def settings_of(assignments: list[str] | None) -> dict[str, Any]:
    from tincry.recipes import parse_setting

    return dict(map(parse_setting, assignments or []))


def python_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that its workflow takes, under their names in Python."""
    names = {name: name for name in arguments.keys() - {"inputs", "model", "out", "jobs", "assignments"}}
    names |= {"rate": "rate_hz", "gain": "gain_db", "threshold": "threshold_db", "speed": "speed_m_per_s"}
    names |= {"load_offset": "load_offset_s", "stop_after": "stop_after_s"}
    given = {names[name]: value for name, value in arguments.items() if name in names and value is not None}
    return given | {"settings": settings_of(arguments["assignments"])}


def folder_for(out: Path | None, inputs: list[Path], suffix: str = "") -> Path:
    first = inputs[0].resolve()
    return out or Path(f"tincry-{first.name if first.is_dir() else first.stem}{suffix}")
