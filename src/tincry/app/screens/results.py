"""What a finished run found, alone or beside another."""

from pathlib import Path

import pandas as pd

from tincry.app.desk import Desk
from tincry.app.forms import fields
from tincry.app.questions import AboutRun
from tincry.app.series.sheet import KEY, changed_cells
from tincry.core.settings import setting_in
from tincry.report.sentences.opening import opening_of
from tincry.series.measures import measure
from tincry.series.overview import viewed
from tincry.store import Run
from tincry.store.recipes import recipe_without_code
from tincry.store.study import SETUP
from tincry.workflows.contrast import contrast

_OF_SPECIMENS = ("peak_load_n", "peak_stress_pa", "ae_onset_load_n", "ae_onset_stress_pa")
_MOST_CELLS = 8


class TwoRuns(AboutRun):
    other: Path


def findings(desk: Desk, question: AboutRun) -> dict[str, object]:
    """In the report's own sentences."""
    run = desk.run(question.run)
    opening = desk.kept("opening", (question.run, repr(run.summary)), lambda: opening_of(viewed(run)))
    return {
        "figures": _figures_of(run),
        "cautions": opening.cautions,
        "answers": opening.comparison + opening.model + opening.answers,
        "verdict": opening.verdict and vars(opening.verdict),
        "clusters": opening.clusters,
        "notes": opening.caveats + run.summary["warnings"],
    }


def _figures_of(run: Run) -> dict[str, object]:
    summary, events = run.summary, run.events if run.events is not None else pd.DataFrame()
    figures = {
        "Recordings": len(summary["sources"]),
        "Hits": len(run.hits),
        "Analysed": run.hits["selected"].sum() if not run.hits["selected"].all() else None,
        "Clusters": summary.get("clustering", {}).get("k"),
        "Events placed": events["x_m"].notna().sum() if "x_m" in events else None,
    }
    return {name: value for name, value in figures.items() if value is not None}


def side_by_side(desk: Desk, question: TwoRuns) -> dict[str, object]:
    runs = desk.run(question.run), desk.run(question.other)
    found = contrast(*runs)
    crossing = None if found.crossing is None else found.crossing.to_dict("split")
    return vars(found) | {"crossing": crossing, "settings": _changed_settings(runs), "specimens": _specimens_of(runs)}


def _changed_settings(runs: tuple[Run, Run]) -> list[list[str]]:
    """A row of the title and the two values."""
    recipes = [recipe_without_code(each.recipe)[0].model_dump(mode="json") for each in runs]
    rows = []
    for key, field in fields().items():
        values = [setting_in(each, key) for each in recipes]
        texts = [field.text_of(each) or ("automatic" if each == "auto" else "none") for each in values]
        if field.kind == "path" and all(Path(each).parent.suffix == SETUP and Path(each).is_file() for each in values):
            # Each run has its own copy of a side table.
            if Path(values[0]).read_bytes() != Path(values[1]).read_bytes():
                cells = changed_cells(*values) if key == KEY else []
                rows += cells if 0 < len(cells) <= _MOST_CELLS else [[field.title, "as it was then", "changed"]]
        elif values[0] != values[1]:
            rows.append([f"{field.title} ({field.unit})" if field.unit else field.title, *texts])
    names = [sorted(source["name"] for source in each.summary["sources"]) for each in runs]
    return rows + [["Recordings", *(", ".join(each) for each in names)]] * (names[0] != names[1])


def _specimens_of(runs: tuple[Run, Run]) -> dict[str, object] | None:
    tables = [each.details.get("specimen_results", pd.DataFrame(columns=["source"])) for each in runs]
    tables = [
        each.drop_duplicates("source").set_index("source").reindex(columns=list(_OF_SPECIMENS)) for each in tables
    ]
    columns = [name for name in _OF_SPECIMENS if any(each[name].notna().any() for each in tables)]
    names = tables[0].index.union(tables[1].index, sort=False)
    if not columns:
        return None
    view = viewed(runs[0])
    measures = {name: measure(view, name) for name in columns}
    values = [
        [table[name].reindex(names).to_numpy(float) * each.unit.per_si for table in tables]
        for name, each in measures.items()
    ]
    return {"names": names.tolist(), "titles": [each.label for each in measures.values()], "values": values}


ANSWERS = (findings, side_by_side)
