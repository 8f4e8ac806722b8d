"""`tincry plot`: its arguments, and what it prints."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, echo

from tincry.core.errors import InputError

# Two numbers, of which one may be left out. Between them a colon, so that a comma can be a decimal one.
_LIMITS = re.compile(r"(?P<axis>.+)=(?P<low>[^:]*):(?P<high>[^:]*)")


def plot(
    run: Annotated[Path, Argument(help="A run folder.")],
    figure: Annotated[str | None, Argument(help="Its name. Leave it out to list those that the run has.")] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Ends in .pdf, .svg, .png or .tif, or for specimen-map .html. Default: FIGURE.pdf."
        ),
    ] = None,
    against: Annotated[
        str | None,
        Option(metavar="AXIS", help="time, load, stress, strain, share (of the strength), or a column of the hits."),
    ] = None,
    specimens: Annotated[
        list[str] | None,
        Option(
            "--specimen",
            "--specimens",
            metavar="NAME",
            help="Only this specimen, or those like P45_*. May be repeated.",
        ),
    ] = None,
    limits: Annotated[
        list[str] | None,
        Option(metavar="AXIS=LOW:HIGH", help="For x, y or a word of an axis's label, in its unit. May be repeated."),
    ] = None,
    width_mm: Annotated[float | None, Option("--width", metavar="MM", help="Default: 180.")] = None,
    height_mm: Annotated[float | None, Option("--height", metavar="MM", help="Default: as the panels need.")] = None,
    font: Annotated[str | None, Option(metavar="NAME", help="An installed font. Default: DejaVu Sans.")] = None,
    font_size: Annotated[float | None, Option(metavar="POINTS", help="Default: 8.")] = None,
    dpi: Annotated[float | None, Option(metavar="N", help="Default: 600.")] = None,
    page: Annotated[str | None, Option(metavar="N|all", help="Of a figure that has several. Default: 1.")] = None,
    of: Annotated[
        str | None, Option(metavar="WHAT", help="hits or energy. For groups, a result such as strength or knee.")
    ] = None,
    by: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="What groups the specimens. For stage-maps, stage or share.",
        ),
    ] = None,
    hit_id: Annotated[int | None, Option("--hit-id", metavar="N", help="Which hit, as in hits.csv.")] = None,
    event_id: Annotated[int | None, Option("--event-id", metavar="N", help="Which event.")] = None,
) -> None:
    """Write one figure of a run, at the size and in the format of your choice."""
    given = {
        "against": against, "specimens": specimens, "limits": limits and dict(map(parse_limits, limits)),
        "width_mm": width_mm, "height_mm": height_mm, "font": font, "font_size": font_size, "dpi": dpi,
        "page": page and _page(page), "of": of, "by": by, "hit_id": hit_id, "event_id": event_id,
    }  # fmt: skip
    options = {name: value for name, value in given.items() if value is not None}
    from tincry.plot import available, save
    from tincry.plot.export import dashed

    if figure is None:
        if out or options:
            raise InputError(f'Name the figure after the run. To list those that it has: tincry plot "{run}"')
        echo("\n".join(f"{dashed(name):<25} {shows}" for name, shows in available(run).items()))
        return
    saved = save(run, figure, out or Path(f"{figure}.pdf"), **options)  # type: ignore[arg-type]
    echo(f"Wrote {saved.paths[0]}" + f" and {len(saved.paths) - 1:,} more beside it" * (len(saved.paths) > 1))
    for note in saved.notes:
        echo(f"Note: {note}")
    if saved.pages > len(saved.paths):
        echo(f"Note: This is one of {saved.pages:,} pages. Choose with --specimen NAME or --page N, or --page all.")


def _page(text: str) -> int | Literal["all"]:
    """Python counts pages from 0."""
    if text.lower() == "all":
        return "all"
    if not (text.isdecimal() and int(text)):
        raise InputError(f"--page {text!r} should be a number from 1, or all.")
    return int(text) - 1


def parse_limits(text: str) -> tuple[str, list[float | None]]:
    """
    >>> parse_limits("x=0:50"), parse_limits("stress=:2,5")
    (('x', [0.0, 50.0]), ('stress', [None, 2.5]))
    """
    # In 1,000 the comma may part thousands or decimals, so that is refused.
    if (found := _LIMITS.fullmatch(text)) and not re.search(r"[1-9]\d*,\d{3}\b", text):
        with suppress(ValueError):
            ends = found.group("low", "high")
            return found["axis"], [float(end.replace(",", ".")) if end.strip() else None for end in ends]
    raise InputError(f"--limits {text!r} needs the form AXIS=LOW:HIGH, such as x=0:1500 or amplitude=40:100.")
