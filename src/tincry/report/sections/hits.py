"""The hits against time and load, and their amplitudes."""

from collections.abc import Iterator, Sequence

import numpy as np

from tincry import plot
from tincry.core.words import listed, noted
from tincry.plot.drawing import sample_note
from tincry.plot.figures.hits import HEIGHTS, active_clocks, lasting_rows, loaded_pages, painters_of
from tincry.plot.public import busiest, in_pages
from tincry.report.blocks import Block, Plot
from tincry.series.loads import is_one_loading, loads
from tincry.series.view import Clock, View

_DESCRIPTIONS = {
    "signal": "the envelope of the whole signal",
    "amplitude": "each hit's amplitude",
    "events": "each segment's event count (its short windows that reach the threshold)",
    "hits": "the running count of hits",
    "energy": "the running total of their energy",
}


def activity(view: View) -> Iterator[Block]:
    if len(clocks := active_clocks(view)) > len(shown := busiest(clocks)):
        yield (
            f"The figures show the {len(shown)} busiest of {len(clocks):,} recordings or sections. "
            "The table under Recordings lists them all."
        )
    for page, own in enumerate(in_pages(shown)):
        yield Plot(plot.activity, _caption(view, own), page)
    for page, pairs in enumerate(loaded_pages(view)):
        against = listed(dict.fromkeys(load.name.replace("Load", "load") for _, load in pairs))
        rises_once = [is_one_loading(view, *each) for each in pairs]
        notes = {
            "Where the load rises only once, hits stand at the highest load so far.": any(rises_once),
            "Where it may go up and down, lines follow the hits in time and turn back.": not all(rises_once),
        }
        yield Plot(
            plot.activity_against_load, noted(f"Activity{view.before_the_break} against {against}.", notes), page
        )


def _caption(view: View, clocks: Sequence[Clock]) -> str:
    kinds = {kind for clock in clocks for kind in painters_of(view, clock)}
    in_volts = any(load.column != "load_n" for clock in clocks for load in loads(view, clock))
    names = _DESCRIPTIONS | {"load": "the parametric input" if in_volts else "the load"}
    against = listed(dict.fromkeys("time" if clock.timed else "hit order" for clock in clocks))
    parts = listed([names[kind] for kind in HEIGHTS if kind in kinds and kind in names], len(names))
    notes = {
        "Energy is on a logarithmic axis, so that a final break does not hide what came before.": "energy" in kinds,
        f"Open markers show where {view.nouns} start.": any(has_supported(view, clock) for clock in clocks),
        "A parametric input may be the load, but its scale is not known: see load.parametrics.": in_volts,
        "The orange lines are the threshold.": "signal" in kinds and "threshold_v" in view.detail("envelope"),
        "The dotted line is the break.": any(np.isfinite(clock.break_s) for clock in clocks),
        "Each column has its own clock and scales.": len(clocks) > 1,
    }
    return noted(f"Activity against {against}: {parts}.", notes) + sample_note(max(len(clock.rows) for clock in clocks))


def has_supported(view: View, clock: Clock) -> bool:
    return bool(np.isin(view.cluster[clock.rows], view.supported).any())


def amplitudes(view: View) -> Iterator[Block]:
    is_mixed = 0 < len(view.relative_sources) < len(view.sources)
    notes = {
        "All recordings are pooled.": len(view.sources) > 1,
        "Some have only relative amplitudes, which do not compare with the rest.": is_mixed,
    }
    if len(view.known(view.rows, "amplitude_db")):
        caption = "The distribution of peak amplitudes (left), and the number of hits at or above each (right)."
        yield Plot(plot.amplitude_distribution, noted(caption, notes))
    if lasting := len(lasting_rows(view)):
        caption = (
            "Amplitude against duration. Bursts usually form one rising band; long quiet hits often come "
            "from friction, and short loud ones from electrical noise."
        )
        yield Plot(plot.amplitude_duration, noted(caption, notes) + sample_note(lasting))
