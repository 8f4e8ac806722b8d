"""What the waves lose on their way, and how the sensors differ."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from tincry import plot
from tincry.core.columns import records
from tincry.core.quantities import quantity
from tincry.core.words import counted, listed, noted, number
from tincry.locate.attenuation.losses import FEWEST_EVENTS, FEWEST_PLACES, MOST_ERROR_DB, NoLoss
from tincry.report.blocks import Block, Cell, Plot, Table
from tincry.series.view import View

_MORE_BREAKS = "Pencil-lead breaks all over the specimen would tell it."
_WHY_NOT = {
    NoLoss.FEW_EVENTS: (
        f"fewer than {FEWEST_EVENTS} placed events have two hits that are neither clipped nor near the threshold."
    ),
    NoLoss.FEW_PLACES: f"the events lie at fewer than {FEWEST_PLACES} places. {_MORE_BREAKS}",
    NoLoss.LIKE_GAINS: f"the events lie too close together to tell loss from the sensors' gains. {_MORE_BREAKS}",
    NoLoss.UNCERTAIN: f"the correction would be uncertain by more than {MOST_ERROR_DB} dB. {_MORE_BREAKS}",
    NoLoss.NONE_SEEN: "the loss is within its error of zero.",
    NoLoss.NEGATIVE: (
        "amplitudes fall less than spreading alone would make them, as in a narrow specimen or among strong echoes. "
        "For a rod or a strip, add --set locate.spreading=0."
    ),
}


def attenuation(view: View) -> Iterator[Block]:
    if not (found := view.summary.get("attenuation")):
        return
    losses, reference = view.detail("attenuation"), quantity("x_m").unit.show(found["reference_m"])
    if "no_loss" in found:
        yield f"Amplitudes are not corrected for attenuation: {_WHY_NOT[NoLoss(found['no_loss'])]}"
    else:
        events = "the saved calibration" if found.get("from_calibration") else counted(found["events"], "event")
        text = (
            f"Amplitudes lose {_with_error(found['loss_db_per_m'], found['loss_error_db_per_m'])} dB/m beyond "
            f"spreading, by the differences between the sensors in {events}. The column "
            f"source_amplitude_db is what an average sensor would have read {reference} from the source."
        )
        yield noted(text, {"All recordings are taken to share one mounting of the sensors.": len(view.sources) > 1})
    if (told := losses.dropna(subset="loss_db_per_m")).empty:
        return
    has_hits = len(view.detail("attenuation_hits")) > 0
    panels = {
        "Each hit against its event at the source, with its sensor's gain taken out.": has_hits,
        "The loss of energy in each frequency band, with one standard error.": (told["measure"] == "band").any(),
    }
    if any(panels.values()):
        yield Plot(plot.attenuation, noted("Attenuation.", panels))
    columns: dict[str, Iterable[str]] = {
        "Measure": map(_name, records(losses)),
        "Events": map(Cell.whole, losses["events"]),
        "Loss (dB/m)": [
            _with_error(row.loss_db_per_m, row.loss_error_db_per_m) if pd.isna(row.no_loss) else row.no_loss
            for row in records(losses)
        ],
    }
    spreading = f"{number(20 * found['spreading'])} dB for ten times the distance"
    yield Table.of(f"The loss beyond a spreading of {spreading}, with its standard error.", columns, name="attenuation")
    gains = view.detail("attenuation_gains")
    if len(gains := gains[gains["measure"] == "amplitude"]):
        each = [f"{row.gain_db:+.1f} ± {row.gain_error_db:.1f} dB (channel {row.channel})" for row in records(gains)]
        yield f"Against their mean, the sensors read {listed(each, len(each))}."


def _name(row: Any) -> str:
    if row.measure == "band":
        return f"{number(row.low_hz / 1e3)}–{number(row.high_hz / 1e3)} kHz"
    return row.measure.capitalize()


def _with_error(value: float, error: float) -> Cell:
    return Cell.with_spread(value, error, "SE", decimals=1)
