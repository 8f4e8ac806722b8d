"""Which figures a run has, in plain words, and what each of them can be drawn against, of and by."""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from tincry.core.errors import InputError
from tincry.core.quantities import quantity
from tincry.core.results import RunTables
from tincry.core.words import sentence_case
from tincry.plot.abscissa import AXES
from tincry.plot.chosen import Pooled, only, specimen_names
from tincry.plot.export import opened, options_of
from tincry.plot.layout import Page
from tincry.plot.public import FIGURES
from tincry.plot.style import house_style
from tincry.series.measures import measure
from tincry.series.view import View

# In the order in which they are offered. A figure that is not here goes last, under its own name.
_TITLES = {
    "Specimens and load": {
        "onsets": "Onset of emission",
        "groups": "Groups compared",
        "overlay": "All specimens overlaid",
        "stress_strain": "Emission over the load curve",
        "specimens": "Clusters in each specimen",
        "offsets": "Hits under the machine's curve",
    },
    "Through the test": {
        "activity": "Activity",
        "activity_against_load": "Activity against the load",
        "cumulative": "Cumulative hits",
        "hit_rate": "Hit rate",
        "found_stages": "Stages",
    },
    "Places": {
        "specimen_map": "Map of the events",
        "specimen_maps": "A map for each specimen",
        "stage_maps": "A map for each stage",
        "energy_map": "Map by energy",
        "error_map": "Map by error",
        "dense_spots": "Dense spots",
        "spot_growth": "Growth of the dense spots",
        "position_course": "Position through the test",
        "zones": "First sensor to hear",
        "known_positions": "Breaks at known positions",
        "amplitude_distance": "Amplitude against distance",
        "attenuation": "Attenuation",
        "speed": "Wave speed by direction",
        "delay_map": "Map of the delays",
        "expected_error": "Error to be expected",
        "fit_by_speed": "Fit by wave speed",
        "fit_by_strength": "Timing error by loudness",
    },
    "Load cycles": {
        "load_cycles": "Felicity and calm ratios",
        "damage_zones": "Damage zones",
        "cycle_phases": "Hits by phase of the cycle",
        "cycle_hits": "Cumulative hits by cycle",
        "cycle_positions": "Place in the cycle",
    },
    "Amplitudes and damage": {
        "amplitude_distribution": "Distribution of amplitudes",
        "amplitude_duration": "Amplitude against duration",
        "indices": "b-value and other indices",
        "intensity": "Intensity analysis",
        "ra_frequency": "RA against average frequency",
    },
    "Clusters": {
        "clusters": "The clusters",
        "evidence": "Evidence for the clusters",
        "path_removed": "What was taken out as the path",
        "path_places": "Clusters with and without the path",
        "coa_convergence": "Search for a kernel",
        "comparison": "Methods compared",
        "agreement": "Agreement between methods",
    },
    "The model": {
        "confusion": "Confusion matrix",
        "predictions": "Predictions through the test",
        "predictions_against_load": "Predictions against the load",
        "importances": "Importance of the features",
        "learning_curve": "Learning curve",
        "calibration": "Accuracy against confidence",
        "lda_projection": "The classes, projected",
        "confused_profiles": "Features of the mistakes",
        "f1_by_class": "F1 by class",
        "cnn_training": "Training of the network",
        "validation_confusion": "The network's confusion matrix",
        "cnn_images": "What the network sees",
        "cnn_saliency": "Where the network looks",
        "cnn_centroids": "Centroids of the images",
    },
    "Signals": {
        "typical_signals": "Typical signals",
        "scalograms": "Typical scalograms",
        "hit": "One hit and its spectrum",
        "mode_arrivals": "One hit and its scalogram",
        "event": "One event on all sensors",
        "imfs": "Intrinsic mode functions",
        "dwt_bands": "Wavelet bands",
    },
    "Features": {
        "profiles": "Profiles of the features",
        "distributions": "Distributions of the features",
        "correlations": "Correlations",
        "pca_variance": "PCA: variance",
        "pca_loadings": "PCA: weights of the features",
        "pca_loadings_of_bands": "PCA: weights of the bands",
        "pca_3d": "PCA: three components",
        "tsne": "t-SNE",
        "som": "Self-organising map",
    },
}


class Entry(NamedTuple):
    name: str
    group: str
    title: str
    shows: str


class _Begun(Exception):
    pass


class _Probe(Page):
    """A figure refuses a run before it makes its first panel, and drawing is what takes the time."""

    def add_axes(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise _Begun


def _refusal(view: View, name: str, **options: Any) -> InputError | None:
    try:
        FIGURES[name](view, _Probe(), **options)
    except InputError as refusal:
        return refusal
    except _Begun:
        pass
    return None


@house_style()
def entries(view: View) -> list[Entry]:
    """The figures that the run has the data for, by group."""
    titles = {name: (group, title) for group, own in _TITLES.items() for name, title in own.items()}
    titles |= {name: ("Other", sentence_case(name.replace("_", " "))) for name in FIGURES if name not in titles}
    return [
        Entry(name, *words, (inspect.getdoc(FIGURES[name]) or "").partition("\n")[0])
        for name, words in titles.items()
        if not _refusal(view, name)
    ]


def available(run: RunTables | str | Path) -> dict[str, str]:
    """The figures that a run, or a run folder, has the data for: each name with a sentence on what it shows."""
    return {each.name: each.shows for each in sorted(entries(opened(run)))}


@house_style()
def choices(view: View, name: str) -> dict[str, dict[str, str]]:
    """For each of `against`, `of`, `by` and `specimens` that the figure takes: its values in this run, in words."""
    found = {
        option: {value: words for value, words in values.items() if not _refusal(view, name, **{option: value})}
        for option, values in _candidates(view, name)
    }
    if len(names := specimen_names(view)) > 1 and not isinstance(_refusal(only(view, names[:1]), name), Pooled):
        found["specimens"] = {each: each for each in names}
    return found


@house_style()
def other_axes(view: View, name: str) -> dict[str, str]:
    """The further columns of the hits that a figure can be drawn against, in words."""
    if "against" not in options_of(name) or _refusal(view, name, against="hit_id"):
        return {}
    columns = (str(each) for each in view.run.hits.select_dtypes("number") if each not in AXES.values())
    return {each: quantity(each).name for each in columns if view.run.hits[each].notna().any()}


def _candidates(view: View, name: str) -> Iterator[tuple[str, dict[str, str]]]:
    options = options_of(name)
    if "against" in options:
        yield "against", {word: quantity(column).name for word, column in AXES.items()}
    if options.get("of") == "hits":
        yield "of", {"hits": "Hits", "energy": "Energy"}
    elif "of" in options:
        yield "of", {each: measure(view, each).name for each in view.detail("group_means").get("measure", [])}
    if "by" in options:
        own = {str(each): sentence_case(str(each)) for each in view.detail("specimens") if each != "source"}
        yield "by", own | {"specimen": "Specimen", "stage": "Stage", "share": "Share of the strength"}
