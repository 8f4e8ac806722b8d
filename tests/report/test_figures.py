import numpy as np
import pandas as pd
import pytest
from drawn import drawn
from made_runs import made_details, made_hits, made_run

from tincry.report import style
from tincry.report.blocks import Plot, Table
from tincry.report.sections import SECTIONS, activity, amplitudes, clusters, recordings, typical
from tincry.report.view import View


def test_energy_before_a_final_break_fills_much_of_its_panel():
    [axes] = drawn(activity, made_run(made_hits(300)))["activity"]["Σ energy (aJ)"]
    total = axes.lines[0].get_ydata()
    assert (total[-2], total[-1]) == (299, 29_900)
    assert (axes.transScale + axes.transLimits).transform((0, total[-2]))[1] > 0.5


def test_unselected_hits_are_no_activity():
    hits = made_hits(100).drop(columns="cluster")
    hits.loc[60:, "selected"] = False
    [axes] = drawn(activity, made_run(hits))["activity"]["Cumulative hits"]
    assert axes.lines[0].get_xydata()[-1].tolist() == [59, 60]


def test_each_section_has_its_own_axis():
    hits = made_hits(100).drop(columns="cluster")
    hits.loc[70:, "section"] = 1
    panels = drawn(activity, made_run(hits))["activity"]["Cumulative hits"]
    assert [axes.lines[0].get_ydata()[-1] for axes in panels] == [70, 30]


def test_hits_without_times_are_drawn_in_order():
    [axes] = drawn(activity, made_run(made_hits().assign(time_s=np.nan)))["activity"]["Σ energy (aJ)"]
    assert axes.get_xlabel() == "Hit number"


def test_a_stream_without_hits_shows_its_whole_envelope():
    peak = np.where(np.arange(50_000) == 12_345, 0.5, 0.001)
    envelope = pd.DataFrame({"source": "beam", "time_s": np.arange(50_000.0), "low_v": -peak, "high_v": peak})
    run = made_run(pd.DataFrame({"hit_id": []}), {"envelope": envelope})
    [axes] = drawn(activity, run)["activity"]["Signal (mV)"]
    assert axes.dataLim.extents.tolist() == [0, -500, 49_999, 500]


def test_the_histogram_counts_every_hit_where_points_are_sampled():
    hits = made_hits(50_000)
    figures = drawn(amplitudes, made_run(hits))
    [bars], _ = figures["amplitude-distribution"].values()
    assert bars.patches[-1].get_data().values.sum() == 50_000
    points = np.concatenate([line.get_ydata() for line in figures["amplitude-duration"]["Amplitude (dB)"][0].lines])
    assert len(points) < 3500
    assert points.max() == hits["amplitude_db"].max()


def test_many_recordings_get_a_few_panels_and_a_whole_table():
    run = made_run(pd.concat([made_hits(10 + n, source=f"s{n}") for n in range(200)], ignore_index=True))
    blocks = list(activity.blocks(View(run)))
    assert "6 busiest of 200" in blocks[0]
    assert sum(isinstance(block, Plot) for block in blocks) == 4
    assert [len(table.rows) for table in recordings.blocks(View(run))] == [200, 200]


def test_the_cluster_table_is_in_the_fields_units():
    run = made_run(made_hits(300).assign(duration_s=250e-6))
    table = next(block for block in clusters.blocks(View(run)) if isinstance(block, Table))
    third = dict(zip(table.header, table.rows[2], strict=True))
    assert (third["Duration (µs)"], third["Centroid frequency (kHz)"]) == ("250", "300")
    assert third["Share of energy"] == "99%"


def test_audio_is_drawn_in_milliseconds():
    hits = made_hits(k=1)
    [axes] = drawn(typical, made_run(hits, made_details(hits, rate_hz=8000)))["typical-signals"]["Signal (µV)"]
    assert axes.get_xlabel() == "Time from onset (ms)"


@pytest.mark.parametrize("dropped", [True, False])
def test_a_bare_table_of_hits_gives_only_what_it_can(dropped):
    hits = made_hits(5)
    features = hits.columns.difference(["hit_id", "source"])
    view = View(made_run(hits.drop(columns=features) if dropped else hits.assign(**dict.fromkeys(features, np.nan))))
    titles = [title for title, blocks in SECTIONS if list(blocks(view))]
    assert titles == ["Activity", "What was left out", "Recordings", "Settings"]


def test_clusters_differ_in_both_colour_and_marker_from_their_neighbours():
    looks = [(style.colour(cluster), style.marker(cluster)) for cluster in range(1, 31)]
    assert len(set(looks)) == 30
    assert all(len(set(each[:7])) == 7 for each in zip(*looks, strict=True))
