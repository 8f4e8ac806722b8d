import subprocess
import sys

import numpy as np
import pandas as pd
from made_runs import made_clustering, made_hits, made_run

from tincry.report import findings


def text(hits, **summary):
    return " ".join(findings(made_run(hits, **summary)))


def test_findings_give_each_clusters_size_frequency_and_start():
    said = text(made_hits(300).assign(amplitude_db=50.0))
    assert "The 300 hits fall into 3 clusters" in said
    # Cluster 2 has the hits at 1, 4, 7 s and so on, and the fifth of its hundred comes at 13 s.
    assert "Cluster 2 has 100 hits (33%), typically 200 kHz (centroid) and 50 dB" in said
    assert "starts at 13 s (130 N)" in said
    assert "at 299 s (2,990 N) and holds 99% of the energy" in said
    assert "not proven damage mechanisms" in said


def test_a_stray_hit_does_not_start_a_cluster():
    hits = made_hits(110, k=1)
    hits.loc[[0, *range(100, 110)], "cluster"] = 2
    assert "starts at 101 s" in next(each for each in findings(made_run(hits)) if each.startswith("Cluster 2"))


def test_recordings_share_no_start():
    assert "starts at" not in text(pd.concat([made_hits(source="a"), made_hits(source="b")], ignore_index=True))


def test_no_hits_and_too_few_are_said_first():
    assert findings(made_run(pd.DataFrame({"hit_id": []})))[0].startswith("There are no hits in beam")
    few = made_run(made_hits(4).drop(columns="cluster"), not_clustered="4 hits are too few to cluster.")
    assert findings(few)[0] == "4 hits are too few to cluster."


def test_pulses_and_filtered_hits_are_not_the_specimens():
    hits = made_hits(100)
    hits.loc[95:, ["selected", "cluster"]] = [False, pd.NA]
    hits.loc[98:, "pulser"] = True
    said = text(hits)
    assert "Without 2 pulser hits and 3 hits removed by your filter, that leaves 95" in said
    assert "holds 1% of the energy" in said


def test_two_clusterings_are_told_apart():
    said = text(
        made_hits(400, k=4),
        clustering=made_clustering([1, 2], 200),
        stored_clustering=made_clustering([3, 4], 200, "stored features"),
    )
    assert "200 hits without a waveform were grouped apart" in said
    assert "Cluster 2 has 100 hits (50%)" in said


def test_amplitudes_without_a_gain_are_relative():
    assert "only relative" in text(made_hits(), calibrated=False)
    assert "relative" not in text(made_hits())


def test_audio_reads_in_hertz():
    assert "typically 440 Hz" in text(made_hits().assign(centroid_frequency_hz=440.0))


def test_an_input_in_volts_is_named_unless_it_is_idle():
    hits = made_hits().drop(columns="load_n")
    noise = np.random.default_rng(0).normal(2, 0.01, len(hits))
    assert "13 s (PA1 1.3 V)" in text(hits.assign(pa0_v=noise, pa1_v=hits["time_s"] / 10))
    assert " V)" not in text(hits.assign(pa0_v=noise, pa1_v=0.0))


def test_findings_do_not_import_matplotlib():
    code = "import sys; from tincry.report import findings; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
