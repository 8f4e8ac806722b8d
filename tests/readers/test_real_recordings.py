"""Real files against their instruments' stored values, and against other readers."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from tincry.readers.reading import read


def against_stored(dataset):
    """For waveforms that hold their whole hit: the peak's error in dB, and the energy's ratio."""
    hits = dataset.hits.join(dataset.waveforms.index, how="inner")
    hits["stop"] = hits["pretrigger"] + (hits["duration_s"] * hits["rate_hz"]).round() + 1
    hits = hits[hits["stop"] <= hits["n_samples"]]
    signals = dataset.waveforms.select(hits.index).read()
    # The trigger falls between two samples.
    spans = (hits[["pretrigger", "stop"]].to_numpy(int) - [1, 0]).clip(0)
    bursts = [signal[start:stop].astype(float) for signal, (start, stop) in zip(signals, spans, strict=True)]
    return hits.assign(
        peak_error_db=20 * np.log10([np.abs(each).max() / 1e-6 for each in bursts]) - hits["amplitude_db"],
        energy_ratio=np.array([each @ each for each in bursts]) * 1e14 / hits["rate_hz"] / hits["energy_aj"],
    )


@pytest.mark.parametrize(
    ("name", "hits", "waveforms"),
    [
        ("vallen", 4, 4),
        ("pla-tensile", 5163, 1867),
        ("pla-tensile/P0_3.tradb", 419, 187),
        ("plate-location", 1325, 1313),
        ("mistras/210527-CH1-15.DTA", 8, 8),
        ("mistras/260114-4ch-1para__2.DTA", 244, 243),
    ],
)
def test_every_hit_has_its_own_waveform(real_data, name, hits, waveforms):
    dataset = read(real_data / name)
    assert (len(dataset.hits), len(dataset.waveforms)) == (hits, waveforms)
    assert against_stored(dataset)["peak_error_db"].abs().max() < 1.5


def test_mistras_energy_pulses_and_load(real_data):
    dataset = read(real_data / "mistras")
    checked = against_stored(dataset).query("duration_s > 40e-6 and not pulser")
    assert checked["source"].nunique() == 2
    assert (checked["energy_ratio"] - 1).abs().max() < 0.03
    pulses = dataset.hits[dataset.hits["pulser"]]
    assert pulses["source"].tolist() == ["260114-4ch-1para"] * 40
    assert 20 * np.log10(np.abs(dataset.waveforms[pulses.index[0]]).max() / 1e-6) == pytest.approx(99, abs=1)
    assert dataset.parametrics["source"].value_counts().tolist() == [1368, 658]


@pytest.mark.parametrize(("name", "discrimination_s"), [("pla-tensile", 250e-6), ("plate-location", 400e-6)])
def test_vallen_energy_runs_on_after_the_last_crossing(real_data, name, discrimination_s):
    dataset = read(real_data / name)
    longer = dataset.hits.assign(duration_s=dataset.hits["duration_s"] + discrimination_s)
    assert against_stored(replace(dataset, hits=longer))["energy_ratio"].median() == pytest.approx(1, abs=0.01)


def test_p0_3_begins_with_another_test(real_data):
    alone = read(real_data / "pla-tensile" / "P0_3.pridb")
    assert alone.hits["section"].tolist() == [0] * 232 + [1] * 187
    both = read([real_data / "pla-tensile" / name for name in ("P0_3.pridb", "P0_2.pridb")])
    assert both.hits["source"].tolist() == ["P0_2"] * 232 + ["P0_3"] * 187


@pytest.mark.parametrize("name", ["vallen/sample", "plate-location/PLBS8_QI090_T1"])
def test_against_vallenae(real_data, tmp_path, name):
    from vallenae.io import PriDatabase, TraDatabase

    pridb, tradb = (shutil.copy(real_data / f"{name}{suffix}", tmp_path) for suffix in (".pridb", ".tradb"))
    dataset = read(pridb)
    with PriDatabase(pridb) as primary, TraDatabase(tradb) as transient:
        theirs = {hit.set_id: hit for hit in primary.iread_hits()}
        signals = {record.trai: record.data for record in transient.iread()}
    assert len(theirs) == len(dataset.hits)
    for hit in dataset.hits.itertuples():
        peer = theirs[hit.record]
        ours = (hit.time_s, hit.duration_s, hit.energy_aj, hit.noise_rms_v, 10 ** (hit.amplitude_db / 20 - 6))
        assert ours == pytest.approx((peer.time, peer.duration, peer.energy, peer.rms, peer.amplitude))
        if peer.trai:
            np.testing.assert_array_equal(dataset.waveforms[hit.hit_id], signals[peer.trai])


def test_the_bearing_stream_against_vallenae(real_data, tmp_path):
    from vallenae.io import TraDatabase

    with TraDatabase(shutil.copy(real_data / "vallen" / "bearing.tradb", tmp_path)) as transient:
        theirs, rate_hz = transient.read_continuous_wave(1, time_axis=False, show_progress=False)
    dataset = read(real_data / "vallen" / "bearing.pridb")
    (recording,) = dataset.recordings
    assert (len(dataset.hits), recording.rate_hz, recording.n_samples) == (0, rate_hz, 490 * 5000)
    np.testing.assert_array_equal(recording.read(1), theirs)


def test_against_mistrasdta(real_data):
    peer = pytest.importorskip("MistrasDTA")
    path = real_data / "mistras" / "210527-CH1-15.DTA"
    hits, waveforms = peer.read_bin(str(path))
    dataset = read(path)
    ours = dataset.hits.sort_values("record")
    names = {"SSSSSSSS.mmmuuun": "time_s", "CH": "channel", "AMP": "amplitude_db", "ABS-ENERGY": "energy_aj"}
    for theirs, name in names.items():
        np.testing.assert_allclose(ours[name], hits[theirs])
    # The peer leaves in the preamplifier's 60 dB.
    at_sensor = [peer.get_waveform_data(row)[1] / 1000 for row in waveforms]
    np.testing.assert_allclose(dataset.waveforms.select(ours["hit_id"]).read(), at_sensor, rtol=1e-6)
