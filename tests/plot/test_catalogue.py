import threading

import numpy as np
import pytest
from made_runs import three_kinds
from matplotlib.figure import Figure

from tincry import plot
from tincry.plot import catalogue
from tincry.plot.style import house_style
from tincry.series.overview import viewed


def test_the_list_of_figures_makes_no_panel(series, monkeypatch):
    monkeypatch.setattr(Figure, "_add_axes_internal", lambda *_: pytest.fail("A panel was made."))
    titles = {each.name: (each.group, each.title) for each in catalogue.entries(viewed(series))}
    assert titles["overlay"] == ("Specimens and load", "All specimens overlaid")
    assert "specimen_map" not in titles


def test_a_figure_offers_the_values_that_it_can_follow_in_this_run(series):
    view = viewed(series)
    overlay, groups = catalogue.choices(view, "overlay"), catalogue.choices(view, "groups")
    assert {"time", "load", "stress", "strain"} <= set(overlay["against"]) and "displacement" not in overlay["against"]
    assert list(overlay["of"]) == ["hits", "energy"]
    assert {"lay-up", "specimen"} <= set(overlay["by"]) and "stage" not in overlay["by"]
    assert list(overlay["specimens"]) == ["A1", "A2", "B1", "B2"]
    assert list(groups) == ["of", "by"] and list(groups["by"]) == ["lay-up"]
    assert catalogue.other_axes(view, "cumulative")["amplitude_db"] == "Amplitude"
    assert not catalogue.other_axes(view, "onsets")
    assert catalogue.choices(viewed(three_kinds()), "amplitude_duration") == {}


def test_saving_tells_the_range_of_each_axis(series, tmp_path):
    saved = plot.save(series, "overlay", tmp_path / "a.svg", against="stress", limits={"x": (5, 20)})
    assert saved.limits["Stress (MPa)"] == (5, 20)
    assert np.ptp(saved.limits["Cumulative hits"]) >= 100


def test_drawing_into_the_users_axes_waits_for_another_threads_style(series):
    axes = Figure().subplots()
    other = threading.Thread(target=plot.amplitude_duration, args=(series, axes))
    with house_style(font_size=20):
        other.start()
        other.join(0.3)
        assert not axes.has_data()
    other.join()
    assert axes.has_data()
