"""The damage indices: b-values, intensity, the sentry function, load cycles, and RA against frequency."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.sections.activity import COLUMNS, busiest, stack
from tincry.report.style import INK, colour, marker
from tincry.report.view import NO_CLUSTER, Clock, View, floats
from tincry.report.words import MISSING, Unit, listed, number, percent, sentence_case

_STRENGTHS = {"signal_strength_vs": Unit("pVs", 1e12), "energy_aj": Unit("aJ", 1)}
# The table, the column, its error, and the axis label.
_COURSES = (
    ("b_values", "b_value", "b_error", "b-value"),
    ("b_values", "ib_value", "ib_error", "Ib-value"),
    ("intensity", "historic", "", "Historic index"),
    ("sentry", "sentry", "", "Sentry function"),
)
_SIGNS = {
    "b_values": "a b-value that falls",
    "intensity": "a historic index that jumps",
    "sentry": "a sentry function that drops",
}
_SHAPE = ("ra_value_s_per_v", "average_frequency_hz")
_MOST_CYCLES = 40


def blocks(view: View) -> Iterator[Block]:
    if not len(totals := view.detail("index_totals")):
        return
    settings = view.summary["indices"]
    totals = totals[totals["cluster"].isin([NO_CLUSTER, *view.supported])]
    signs = [sign for name, sign in _SIGNS.items() if len(view.detail(name))]
    meaning = f" {sentence_case(listed(signs))} may mean larger cracks." * bool(signs)
    yield f"An event counts once, by its loudest hit.{meaning} No limit holds for every material: compare like tests."
    yield _totals(view, totals)
    clocks = busiest([clock for clock in view.clocks if len(_own(view, "index_totals", clock))])
    for index, group in enumerate(drawing.in_groups([each for each in clocks if _courses_of(view, [each])], COLUMNS)):
        by_cluster = f", for all events (black) and by {view.noun}" * bool(_legend(view))
        caption = f"The indices through the test{by_cluster}."
        if any(len(_own(view, "b_values", clock)) for clock in group):
            caption += (
                f" b and Ib are of the last {settings['window_hits']} events above the completeness level; the shade "
                "is one standard error."
            )
        caption += " A dotted line is the historic index's ceiling." * ("ceiling" in view.detail("intensity"))
        yield Plot(drawing.numbered("indices", index), caption, partial(_courses, view, group))
    if intense := [clock for clock in clocks if len(_comparable(view, clock))]:
        caption = "Intensity: severity against the historic index. Damage moves a test up and to the right."
        yield Plot("intensity", caption, partial(_intensity, view, intense))
    for index, clock in enumerate(clock for clock in clocks if len(_own(view, "load_cycles", clock))):
        caption = (
            f"The load cycles of {clock.name}. A Felicity ratio under 1 means that emission rose over the "
            "background below the earlier peak load. The calm ratio is the activity in unloading over that in loading."
        )
        yield Plot(drawing.numbered("load-cycles", index), caption, partial(_cycles, view, clock))
        yield _cycle_table(_own(view, "load_cycles", clock))
    shaped = view.known(view.counted_of(view.rows), *_SHAPE)
    # A blip that just touched the threshold has no real frequency.
    if len(shaped := shaped[~(view.column("counts")[shaped] < 3)]):
        caption = "Average frequency against RA, for hits of three counts or more. Tensile cracks tend to the "
        caption += "upper left, and shear to the lower right."
        caption += " No dividing line holds for every test; set yours with indices.crack_slope." * (
            not settings["crack_slope"]
        )
        yield Plot("ra-frequency", caption + drawing.sample_note(len(shaped)), partial(_crack_modes, view, shaped))


def _own(view: View, name: str, clock: Clock) -> pd.DataFrame:
    table = view.detail(name)
    return table[(table["source"] == clock.source) & (table["section"] == clock.section)] if len(table) else table


def _comparable(view: View, clock: Clock) -> pd.DataFrame:
    """The courses of intensity whose historic index stays below its ceiling, provided that of all events does."""
    table, totals = _own(view, "intensity", clock), _own(view, "index_totals", clock)
    below = totals["cluster"][~np.isnan(floats(totals, "historic"))]
    return table[table["cluster"].isin(below)] if len(table) and NO_CLUSTER in set(below) else table.iloc[:0]


def _with_error(value: float, error: float) -> str:
    return MISSING if np.isnan(value) else f"{value:.2f} ± {error:.2f}"


def _totals(view: View, totals: pd.DataFrame) -> Table:
    names = {(clock.source, clock.section): clock.name for clock in view.clocks}
    shown = totals.reindex(
        columns=list(dict.fromkeys([*totals, "b_value", "b_error", "ib_value", "ib_error", "historic"]))
    )
    rows = [
        [
            view.short_name(row["cluster"]) if row["cluster"] else "All",
            names[row["source"], row["section"]],
            f"{row['events']:,}",
            number(row["completeness_db"]),
            f"{row['complete_events']:,}",
            row["no_b_value"]
            if isinstance(row.get("no_b_value"), str)
            else _with_error(row["b_value"], row["b_error"]),
            _with_error(row["ib_value"], row["ib_error"]),
            "at its ceiling" if row.get("historic_ceiling", 0) > 0 else number(row["historic"]),
            _STRENGTHS[row["strength"]].show(row["severity"]) if row.get("strength") in _STRENGTHS else MISSING,
            *([percent(row["tensile_share"])] if "tensile_share" in row else []),
        ]
        for row in shown.to_dict("records")
    ]
    header = [view.noun.capitalize(), "Recording", "Events", "Complete from (dB)", "Events from there", "b", "Ib"]
    header += ["Highest historic index", "Severity", *["Tensile"] * ("tensile_share" in totals)]
    return Table(
        f"The indices of each test{view.before_the_break}.",
        header,
        rows,
        text_columns=2,
        clusters=totals["cluster"].tolist(),
    )


def _courses_of(view: View, clocks: Sequence[Clock]) -> list[tuple[str, str, str, str]]:
    return [each for each in _COURSES if any(len(_own(view, each[0], clock)) for clock in clocks)]


def _by_cluster(view: View, table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict]]:
    """Each line's rows and look. An arbitrary split gets no lines of its own."""
    for cluster, rows in table.groupby("cluster") if len(table) else ():
        if cluster == NO_CLUSTER:
            yield rows, {"color": INK, "zorder": 3, "marker": "o"}
        elif cluster in view.supported:
            yield rows, {"color": colour(cluster), "lw": 0.8, "marker": marker(cluster)}


def _legend(view: View) -> dict[int, str]:
    return view.legend(set(view.detail("index_totals")["cluster"]) & set(view.supported))


def _courses(view: View, clocks: Sequence[Clock], figure: Figure) -> None:
    courses, titled = _courses_of(view, clocks), len(view.clocks) > 1
    grid = drawing.panels(figure, [0.9] * len(courses), len(clocks), title_lines=2 * titled, legend=_legend(view))
    for clock, column in zip(clocks, zip(*grid, strict=True), strict=True):
        used: list[Axes] = []
        for (name, value, error, label), axes in zip(courses, column, strict=True):
            for rows, look in _by_cluster(view, _own(view, name, clock)):
                x, y = floats(rows, "time_s" if clock.timed else "place"), floats(rows, value)
                axes.plot(x, y, markevery=[-1], ms=3, mew=0, **look)
                if error:
                    axes.fill_between(x, y - rows[error], y + rows[error], color=look["color"], alpha=0.12, lw=0)
                if "ceiling" in rows and look["color"] == INK:
                    # A ceiling far above the index would flatten it.
                    near = rows["ceiling"].where(rows["ceiling"] <= 2 * np.nanmax(y))
                    axes.plot(x, near, color=INK, ls=":", lw=0.7)
            axes.set_ylabel(label)
            used.append(axes) if axes.lines else axes.remove()
        stack(used, "Time (s)" if clock.timed else "Hit number")
        if titled:
            drawing.title(used[0], clock.name)


def _intensity(view: View, clocks: Sequence[Clock], figure: Figure) -> None:
    for clock, axes in zip(clocks, drawing.gallery(figure, len(clocks), COLUMNS, 1.5, _legend(view)), strict=True):
        table = _comparable(view, clock)
        unit = _STRENGTHS[table["strength"].iloc[0]]
        for rows, look in _by_cluster(view, table):
            axes.plot(rows["historic"].cummax(), rows["severity"] * unit.per_si, markevery=[-1], ms=4, mew=0, **look)
        axes.set(xlabel="Highest historic index so far", ylabel=f"Severity ({unit.name})")
        for which in "xy":
            drawing.log_scale(axes, which)
        drawing.title(axes, clock.name)


def _cycles(view: View, clock: Clock, figure: Figure) -> None:
    [[felicity, calm, both]] = drawing.panels(figure, [1.6], 3, legend=_legend(view))
    for rows, look in _by_cluster(view, _own(view, "load_cycles", clock)):
        rows, size = rows.iloc[:: len(rows) // 2000 + 1], 4 if len(rows) < 100 else 1.5
        for axes, x, y in ((felicity, "cycle", "felicity"), (calm, "cycle", "calm"), (both, "felicity", "calm")):
            axes.plot(rows[x], rows[y], ms=size, mew=0, ls="" if axes is both else "-", **look)
    felicity.axhline(1, color=INK, ls=":", lw=0.7)
    felicity.set(xlabel="Cycle", ylabel="Felicity ratio")
    calm.set(xlabel="Cycle", ylabel="Calm ratio")
    both.set(xlabel="Felicity ratio", ylabel="Calm ratio")
    for axes in (felicity, calm):
        drawing.whole_numbers(axes.xaxis)


def _cycle_table(cycles: pd.DataFrame) -> Table:
    cycles = cycles[cycles["cluster"] == NO_CLUSTER]
    step = -(-len(cycles) // _MOST_CYCLES)
    columns = ["cycle", "start_s", "peak_load_n", "onset_load_n", "loading_hits", "unloading_hits", "felicity", "calm"]
    header = ["Cycle", "Start (s)", "Peak (N)", "Onset (N)", "Events loading", "Events unloading", "Felicity", "Calm"]
    rows = [[number(value) for value in row] for row in cycles[columns].to_numpy(float)[::step]]
    return Table(
        f"{'Each cycle' if step == 1 else f'One cycle in {step:,}'}, for all events.", header, rows, text_columns=0
    )


def _crack_modes(view: View, rows: np.ndarray, figure: Figure) -> None:
    rows, settings = rows[drawing.sample(view, rows)], view.summary["indices"]
    [[axes]] = drawing.panels(figure, [2.2], legend=view.legend(view.clusters_among(rows)))
    ra, frequency = view.column(_SHAPE[0])[rows] * 1e3, view.column(_SHAPE[1])[rows] / 1e3
    # A few extreme hits would squeeze the rest into a corner.
    right, top = (1.3 * np.quantile(each, 0.97) or 1 for each in (ra, frequency))
    drawing.scatter(axes, ra, frequency, view.cluster[rows])
    if settings["crack_slope"]:
        axes.axline((0, settings["crack_intercept_khz"]), slope=settings["crack_slope"], color=INK, ls="--", lw=0.8)
    axes.set(xlabel="RA (ms/V)", ylabel="Average frequency (kHz)", xlim=(-right / 100, right), ylim=(0, top))
    if beyond := int(np.sum((ra > right) | (frequency > top))):
        axes.text(
            1,
            1,
            f"{percent(beyond / len(rows))} lie beyond the axes",
            ha="right",
            va="top",
            size=7,
            transform=axes.transAxes,
        )
