import inspect

import matplotlib
import numpy as np
import pytest
from made_runs import clustered, compared, made_hits, predicted, three_kinds, trained, unclustered
from matplotlib import pyplot
from matplotlib.figure import Figure
from signals import two_tones

import tincry
from tincry import plot
from tincry.report.blocks import Plot
from tincry.report.sections import SECTIONS
from tincry.series.overview import viewed


def with_signals():
    return tincry.analyze(two_tones(), sets=["spectrum", "hilbert-huang", "dwt-shape"], settings={"figures": "all"})


@pytest.mark.parametrize("make", [with_signals, compared, trained, predicted])
def test_each_figure_draws_in_the_place_of_the_users_axes_or_says_that_the_run_lacks_it(make):
    run, shown = make(), set()
    for name in plot.__all__:
        left, right = Figure().subplots(1, 2)
        place = right.get_position()
        try:
            assert getattr(plot, name)(run, ax=right) is right
        except tincry.InputError as error:
            assert str(error).startswith("This run has no")
            continue
        shown.add(name)
        others = [each for each in right.figure.axes if each is not left]
        assert not left.has_data()
        assert any(each.has_data() for each in others)
        assert min(each.get_position().x0 for each in others) > place.x0 - 0.06
    blocks = [block for _, build in SECTIONS for block in build(viewed(run))]
    assert {block.function.__name__ for block in blocks if isinstance(block, Plot)} <= shown
    assert set(plot.available(run)) == shown
    assert not pyplot.get_fignums()


def test_without_axes_it_makes_a_figure_and_leaves_none_behind_on_a_refusal():
    before = dict(matplotlib.rcParams)
    with pytest.raises(tincry.InputError, match="no placed events"):
        plot.specimen_map(three_kinds())
    axes = plot.amplitude_duration(three_kinds())
    assert pyplot.get_fignums() == [axes.figure.number]
    assert dict(matplotlib.rcParams) == before
    pyplot.close("all")


def test_cumulative_hits_against_any_column_in_its_unit():
    run = clustered(made_hits().assign(strain=np.arange(300) * 1e-4))
    axes = plot.cumulative(run, against="load_n", ax=Figure().subplots())
    assert (axes.get_xlabel(), axes.lines[0].get_xydata()[-1].tolist()) == ("Load (N)", [2970, 100])
    axes = plot.cumulative(run, against="strain", of="energy", ax=Figure().subplots())
    assert axes.get_xlabel() == "Strain (%)"
    assert axes.lines[0].get_xydata()[-1] == pytest.approx([2.99, 29_900])
    assert plot.cumulative(run, against="Load", ax=Figure().subplots()).get_xlabel() == "Load (N)"
    assert plot.cumulative(run, against="amplitude_db", ax=Figure().subplots()).get_xlabel() == "Amplitude (dB)"


def test_each_of_several_recordings_gets_a_panel_unless_one_is_named():
    run = unclustered(made_hits().assign(source=["a"] * 100 + ["b"] * 200))
    panels = plot.cumulative(run, ax=Figure().subplots()).figure.axes
    assert [(each.get_title(), each.lines[0].get_ydata()[-1]) for each in panels] == [("a", 100), ("b", 200)]
    assert plot.cumulative(run, Figure().subplots(), source="b").lines[0].get_ydata()[-1] == 200


def test_every_figure_is_documented_with_its_real_signature():
    for name in plot.__all__:
        assert list(inspect.signature(getattr(plot, name)).parameters)[:2] == ["run", "ax"]
        assert f"tincry.plot.{name}(run)" in getattr(plot, name).__doc__
