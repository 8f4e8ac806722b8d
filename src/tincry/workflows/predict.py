"""Apply a saved model, classifier or clustering, to a new test."""

from pathlib import Path
from typing import Any, Unpack

from tincry.core.errors import InputError
from tincry.core.options import Options
from tincry.core.results import Findings
from tincry.hits.events import USUAL_WINDOW_S
from tincry.hits.table import Hits
from tincry.indices.measuring import measured_indices
from tincry.labels.labelling import LabelTables, with_labels
from tincry.locate.bands import grouped_for_bands, placed_by_signals
from tincry.model.applying import predicted, predicted_groups
from tincry.model.model import Model
from tincry.model.scoring import scored
from tincry.readers.side.tables import SideTable
from tincry.steps import locate_events, paths_among, started
from tincry.store.folder import check_target
from tincry.store.model import load_model
from tincry.store.recipes import recipe_for
from tincry.store.run import Run, run_of


def predict(
    model: str | Path | Run | Model,
    inputs: Any,
    *,
    label: str | None = None,
    labels: LabelTables | None = None,
    stages: SideTable | None = None,
    out: str | Path | None = None,
    **options: Unpack[Options],
) -> Run:
    """Give each hit `predicted`, `confidence` and `unfamiliar`.

    Args:
        model: A model file, a run folder, a run or its model.
        inputs: Anything that `tincry.read` takes.
        label: As for `train`. With known labels, the predictions are scored too.
        labels: As for `train`.
        stages: As for `train`.
        out: The run folder to write.
        **options: As for `analyze`, but the model brings its own features.

    Examples:
        ```python
        run = tincry.predict("depth-model", "next-test.npz")
        trusted = run.hits[~run.hits["unfamiliar"]]
        ```
    """
    if isinstance(inputs, Hits):
        raise InputError("A model detects and measures hits in its own way. Give predict the recordings themselves.")
    if out is not None:
        check_target(Path(out), paths_among(model))
    model, found = model_of(model), Findings()
    about, learns_places = model.about, "sensor_table" in model.about
    # A model that does not state its window was fitted to events of the usual one, and answers for those.
    window_s = None if "event_window_s" in about else USUAL_WINDOW_S
    with started(inputs, options | {"recipe": recipe_for(model, options)}, out, window_s) as hits:
        if (used := model.settings.filter) and not hits.recipe.select.filter:
            hits = hits.warned(f"The model was fitted on hits with {used}. No filter chose the hits here.")
        if learns_places:
            hits = grouped_for_bands(hits, about)[0]
        elif hits.is_to_locate:
            hits, found = (location := locate_events(hits)).hits, location.findings
        prediction = predicted(hits, model)
        hits, found = prediction.hits, found | prediction.findings
        if learns_places:
            location = placed_by_signals(hits, about, prediction.probabilities)[0]
            hits, found = location.hits, found | location.findings
        if any(each is not None for each in (label, labels, stages)):
            hits = with_labels(hits, label, labels, stages)[0]
            found |= scored(hits, model)
        indices = measured_indices(hits, predicted_groups(hits.all, about))
        run = run_of("predict", indices.hits, found, indices.findings)
        return run if out is None else run.save(out)


def model_of(given: str | Path | Run | Model) -> Model:
    model = given.model if isinstance(given, Run) else given if isinstance(given, Model) else load_model(given)
    if model is None:
        raise InputError("That run has no model, as nothing was fitted in it.")
    return model
