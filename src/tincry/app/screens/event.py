"""One hit, and its event."""

from pathlib import Path

import pandas as pd

from tincry.app.desk import Desk
from tincry.app.event.corrections import corrections_in, keep_corrections
from tincry.app.event.event import Event
from tincry.app.event.maps import EventMap
from tincry.app.event.modes import keep_plate_of, modes_of, plate_of
from tincry.app.explore.answers import explorer_of
from tincry.app.explore.portrait import Record, imfs_of, portrait, record_of, rows_of_event, scalogram_of
from tincry.app.explore.previews import why_not_repeatable
from tincry.app.questions import AboutRun, AboutStudy
from tincry.core.columns import XYZ
from tincry.core.errors import InputError
from tincry.core.settings import Settings
from tincry.readers.side.onsets import FARTHEST_S
from tincry.series.places import layouts_of
from tincry.series.view import View
from tincry.store import Run
from tincry.store.recipes import recipe_without_code
from tincry.waves.materials import PLIES, SPEEDS, Plate

_MOST_HITS = 256


class AboutHit(AboutRun):
    row: int


class Scalogram(AboutHit):
    is_fine: bool = False


class InStudy(AboutHit):
    """A run that a command made is in none."""

    study: str = ""


class Span(AboutHit):
    span_us: tuple[float, float]


class Correction(Settings):
    """The onset counts from the hit's trigger."""

    row: int
    onset_us: float | None = None
    left_out: bool = False


class Corrected(InStudy):
    corrections: tuple[Correction, ...]

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame([dict(each) for each in self.corrections], columns=list(Correction.model_fields))
        table = table.astype({"row": int, "onset_us": float, "left_out": bool}).drop_duplicates("row", keep="last")
        onsets_s = table.pop("onset_us") / 1e6
        if (onsets_s.abs() > FARTHEST_S).any():
            raise InputError(f"An onset must lie within {FARTHEST_S} s of its hit's trigger.")
        return table.assign(onset_s=onsets_s)


class Modes(AboutHit):
    """The plate is checked later, so that a fault in it gets a sentence."""

    plate: dict[str, object]


class NewPlate(AboutStudy):
    plate: Plate


class MaybeStudy(Settings):
    study: str = ""


def hit(desk: Desk, question: AboutHit) -> dict[str, object]:
    explorer = explorer_of(desk, question.run)
    return portrait(explorer.table, explorer.signals, question.row)


def _record(desk: Desk, question: AboutHit) -> Record:
    explorer = explorer_of(desk, question.run)
    return record_of(explorer.table, explorer.signals, question.row)


def scalogram(desk: Desk, question: Scalogram) -> dict[str, object]:
    return {"row": question.row, "image": scalogram_of(_record(desk, question), question.is_fine)}


def imfs(desk: Desk, question: AboutHit) -> dict[str, object]:
    return {"row": question.row, "imfs": imfs_of(_record(desk, question))}


def modes(desk: Desk, question: Modes) -> dict[str, object]:
    return {"row": question.row} | modes_of(_record(desk, question), Plate.checked(question.plate, "The plate"))


def plate(desk: Desk, question: MaybeStudy) -> dict[str, object]:
    kept = plate_of(desk.study(question.study)) if question.study else None
    return {"plate": kept and kept.model_dump(), "speeds": SPEEDS, "fibres": list(PLIES)}


def keep_plate(desk: Desk, question: NewPlate) -> None:
    keep_plate_of(desk.study(question.study), question.plate)


def _maps(run: Run) -> dict[str, EventMap]:
    """By source."""
    settings = recipe_without_code(run.recipe)[0].locate
    maps = [EventMap(places, settings) for places in layouts_of(View(run))]
    return {source: each for each in maps for source in each.places.sources}


def _event(desk: Desk, question: AboutHit) -> Event:
    """It is kept, with its waveforms and its travel model, while an onset is dragged."""
    explorer = explorer_of(desk, question.run)

    def read() -> Event:
        if len(rows := rows_of_event(explorer.table, question.row)) > _MOST_HITS:
            raise InputError(f"This event has {len(rows):,} hits, and {_MOST_HITS} can be shown side by side.")
        hits = explorer.table.hits.iloc[rows].set_index("hit_id", drop=False).rename_axis(None)
        maps = desk.kept("maps", explorer.run_id, lambda: _maps(explorer.table.run))
        return Event(hits, rows, explorer.signals, maps.get(hits["source"].iloc[0]))

    return desk.kept("event", (explorer.run_id, question.row), read)


def about(desk: Desk, question: InStudy) -> dict[str, object]:
    event, run = _event(desk, question), explorer_of(desk, question.run).table.run
    first, place = event.hits.iloc[0], event.place_in_run
    recipe = desk.study(question.study).recipe if question.study else recipe_without_code(run.recipe)[0]
    if not question.study and not Path(recipe.locate.onsets).is_file():
        recipe = recipe.changed({"locate.onsets": ""})
    kept = corrections_in(recipe, run)
    own = kept[kept["row"].isin(event.rows)]
    return {
        "title": f"Event {first.get('event_id')} · {first['source']}",
        "is_repeatable": not why_not_repeatable(run),
        "arrival": event.arrival,
        "obstacle": event.obstacle,
        "lanes": event.lanes(),
        "map": event.map and event.map.drawing(),
        "place": event.map and event.map.place(place["location"], place[XYZ].to_numpy(float), place["error_m"]),
        "corrections": own[["row", "left_out"]].assign(onset_us=1e6 * own["onset_s"]).to_dict("records"),
        "elsewhere": int((kept["row"] >= 0).sum()) - len(own),
        "unmatched": int((kept["row"] < 0).sum()),
    }


def waves(desk: Desk, question: Span) -> dict[str, object]:
    return _event(desk, question).waves(question.span_us)


def place(desk: Desk, question: Corrected) -> dict[str, object]:
    return _event(desk, question).placed(question.table)


def keep(desk: Desk, question: Corrected) -> None:
    run = explorer_of(desk, question.run).table.run
    keep_corrections(desk.study(question.study), run, _event(desk, question).rows, question.table)


ANSWERS = (hit, scalogram, imfs, modes, plate, keep_plate, about, waves, place, keep)
