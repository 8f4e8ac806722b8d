"""The commands' arguments. Those that Python shares are declared in `core.options`."""

import inspect
import tomllib
from collections import Counter
from collections.abc import Callable
from functools import update_wrapper
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from tincry.core.errors import InputError
from tincry.core.options import OPTIONS

Inputs = Annotated[list[Path], Argument(metavar="INPUT...", help="Files or folders.", show_default=False)]
Out = Annotated[Path | None, Option(metavar="DIR", help="The folder to write. Default: tincry-NAME.")]
Label = Annotated[str | None, Option(metavar="COLUMN", help="A column of known classes, or source or folder.")]
Labels = Annotated[
    list[Path] | None,
    Option(metavar="CSV|RUN", help="A table of labels, or a run that was labelled in view. May be repeated."),
]
Stages = Annotated[Path | None, Option(metavar="CSV", help="A table of start_s, end_s and label.")]
Group = Annotated[str | None, Option(metavar="COLUMN", help="Hold out whole values of this column. Default: source.")]
Port = Annotated[int | None, Option(metavar="N", min=0, max=65535, help="Default: 8642, or any free one.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]


class Command(TyperCommand):
    """Refuses an option that is given twice, of which the last would silently win."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, times in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                advice = 'Join the conditions with "and".' if option.name == "filter" else "Give it once."
                raise InputError(f"{option.opts[0]} is given {times} times. {advice}")
        return super().parse_args(ctx, args)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command, in place of its `**options`, each shared option that names it."""
    parameters = [each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD]
    for name, option in OPTIONS.items():
        if option.usage and command.__name__ in option.commands.split():
            flag, value = option.usage.split()
            hint = Annotated[option.kind | None, Option(flag, metavar=value, help=option.help)]  # type: ignore[name-defined]
            parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint))

    def run(**given: Any) -> None:
        if given.get("settings"):
            given["settings"] = dict(map(parse_setting, given["settings"]))
        command(**{name: value for name, value in given.items() if value is not None})

    update_wrapper(run, command)
    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def parse_setting(assignment: str) -> tuple[str, object]:
    """The key and value of `--set KEY=VALUE`. Shells eat quotes, so what is not TOML is taken as text.

    >>> parse_setting("cluster.k=3"), parse_setting("features.columns=[counts, energy_aj]")
    (('cluster.k', 3), ('features.columns', ['counts', 'energy_aj']))
    """
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise InputError(f"--set {assignment!r} needs the form KEY=VALUE, such as cluster.k=3.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        is_list = text.startswith("[") and text.endswith("]")
        return key, [part.strip() for part in text[1:-1].split(",")] if is_list else text


def folder_for(out: Path | None, inputs: list[Path], suffix: str = "") -> Path:
    first = inputs[0].resolve()
    return out or Path(f"tincry-{first.name if first.is_dir() else first.stem}{suffix}")
