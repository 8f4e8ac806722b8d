import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from command import tincry as command
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from signals import burst, two_tones

import tincry
from tincry.simulate import SCENARIOS, Scenario, simulate
from tincry.store import load_run

QUICK = {"classify.method": "lda", "features.sets": ["spectrum"]}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    tests = [two_tones(seed=seed) for seed in range(3)]
    setup = {"setup": {"specimen": "a plate", "sensors": "wide-band"}}
    return tincry.train(tests, label="kind", settings=setup, out=tmp_path_factory.mktemp("model") / "run")


def wood(seed, ends):
    changes = {"duration_s": 16, "stage_ends": ends}
    return simulate(Scenario.checked(SCENARIOS["wood"].model_dump() | changes), seed=seed)


def test_sources_are_held_out_and_a_new_test_is_labelled(trained):
    assert [trained.summary["evaluation"][key] for key in ("split", "folds", "accuracy")] == ["source", 3, 1]
    hits = tincry.predict(trained, two_tones(seed=9)).hits
    assert hits["predicted"].equals(hits["kind"])
    assert 0.9 < hits["confidence"].median() < 1
    assert hits["unfamiliar"].mean() < 0.1


def test_a_new_process_predicts_the_same_from_the_file(trained, tmp_path):
    np.savez(tmp_path / "new.npz", **two_tones(seed=9))
    arguments = ["predict", trained.folder / "model.tincry", tmp_path / "new.npz", "--out", tmp_path / "run"]
    subprocess.run([sys.executable, "-m", "tincry", *arguments], check=True, capture_output=True)
    here = tincry.predict(trained, tmp_path / "new.npz").hits
    pd.testing.assert_frame_equal(load_run(tmp_path / "run").hits, here, check_exact=True)


def test_another_kind_of_signal_is_unfamiliar(trained):
    waveforms = burst(600e3) + np.random.default_rng(0).normal(0, 3e-6, (20, 1024))
    assert tincry.predict(trained, waveforms, rate_hz=2e6).hits["unfamiliar"].all()


def test_another_rate_is_converted_and_said_or_refused(trained):
    run = tincry.predict(trained, two_tones(rate_hz=4e6, length=2048))
    assert run.hits["predicted"].equals(run.hits["kind"])
    assert "converted" in run.summary["warnings"][0]
    with pytest.raises(tincry.InputError, match="too slow"):
        tincry.predict(trained, two_tones(rate_hz=1e6))
    tied = tincry.train(two_tones(), label="kind", settings=QUICK | {"features.sets": ["wavelet-packet"]})
    with pytest.raises(tincry.InputError, match="2000 kHz, and the input has 4000 kHz"):
        tincry.predict(tied, two_tones(rate_hz=4e6))


def test_input_without_what_the_model_needs_is_refused(trained):
    table = pd.DataFrame(
        {"amplitude_db": np.arange(40.0), "counts": np.arange(40) % 2 * 30 + 5, "odd": np.arange(40) % 2}
    )
    with pytest.raises(tincry.InputError, match="needs waveforms"):
        tincry.predict(trained, table)
    with pytest.raises(tincry.InputError, match="counts"):
        tincry.predict(tincry.train(table, label="odd", settings={"classify.method": "lda"}), table[["amplitude_db"]])
    with pytest.raises(tincry.InputError, match="belong to the model"):
        tincry.predict(trained, two_tones(), settings={"features.window_s": 1e-3})


def test_a_newer_damaged_or_foreign_model_is_refused_by_name(trained, tmp_path):
    path = trained.folder / "model.tincry"
    with safe_open(path, "numpy") as file:
        save_file(load_file(path), tmp_path / "newer", file.metadata() | {"tincry_format": "99"})
    whole = path.read_bytes()
    faults = {
        "cut": whole[:-9],
        "flipped": whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:],
        "text": b"hello",
        "empty": b"",
    }
    for name, content in faults.items():
        (tmp_path / name).write_bytes(content)
    for name in ["newer", *faults]:
        outcome = command("predict", tmp_path / name, "absent.npz")
        assert (outcome.status, name in outcome.err) == (2, True)
        assert ("Upgrade tincry" if name == "newer" else "damaged") in outcome.err


def test_shuffled_labels_score_near_chance_with_low_confidence():
    tests = [two_tones(100, seed) | {"coin": np.random.default_rng(seed).integers(2, size=100)} for seed in range(3)]
    run = tincry.train(tests, label="coin", settings=QUICK)
    assert run.summary["evaluation"]["accuracy"] == pytest.approx(0.5, abs=0.1)
    assert run.hits["confidence"].mean() < 0.6


def test_an_events_hits_share_a_prediction_unless_their_labels_differ():
    pairs = two_tones(80) | {"event_id": np.arange(80) // 2, "channel": np.arange(80) % 2}
    run = tincry.train(pairs, label="kind", settings=QUICK)
    assert (run.summary["evaluation"]["accuracy"], run.summary["confounds"][0]["by"]) == (1, "channel")
    mixed = tincry.predict(tincry.train(two_tones(), label="kind", settings=QUICK), pairs).hits
    assert (mixed.groupby("event_id")[["predicted", "confidence"]].nunique() == 1).all(axis=None)


@pytest.mark.parametrize(
    ("labels", "message"),
    [(["a"] * 60, "only one class"), (["a"] * 59 + ["b"], "'b' has only one member"), (list(range(60)), "limit is 50")],
)
def test_unfit_labels_are_named(labels, message):
    with pytest.raises(tincry.InputError, match=message):
        tincry.train(two_tones() | {"label": np.array(labels)}, label="label")


@pytest.mark.parametrize("method", ["spectral", "kmeans", "fuzzy", "gaussian-mixture", "kernel-kmeans"])
def test_a_saved_clustering_sorts_a_new_test(method):
    first = tincry.analyze(two_tones(), clusters=2, settings={"cluster.method": method, "naming.names.2": "high"})
    json.dumps(first.model.about)
    hits = tincry.predict(first, two_tones(seed=4)).hits
    assert hits["cluster"].tolist() == [1, 2] * 30
    assert hits["predicted"].tolist() == ["unknown", "high"] * 30


def test_a_library_names_the_clusters_that_it_knows(trained):
    arrays = two_tones(90, seed=7)
    arrays["waveforms"][60:] = burst(600e3) + np.random.default_rng(0).normal(0, 3e-6, (30, 1024))
    run = tincry.analyze(arrays, clusters=3, library=trained.folder, settings={"setup.sensors": "resonant"})
    assert run.summary["clustering"]["names"] == {"1": "low", "2": "high", "3": "unknown"}
    assert "a plate" in run.summary["clustering"]["named_by"]
    assert "other sensors" in run.summary["warnings"][0]


def test_wood_stages_hold_on_a_second_specimen(tmp_path):
    first, second = wood(0, [0.27, 0.41, 0.54, 1]), wood(1, [0.2, 0.45, 0.7, 1])
    model = tincry.train(first.dataset, stages=first.stages, recipe="wood-stages")
    assert model.summary["evaluation"]["split"] == "time blocks"
    assert model.summary["model"]["classes"] == first.stages["label"].tolist()
    run = tincry.predict(model, second.dataset, stages=second.stages, out=tmp_path / "run")
    assert run.summary["evaluation"]["accuracy"] > 0.85
    spans = run.details["stages"]
    assert spans["label"][spans["other"].isna()].unique().tolist() == second.stages["label"].tolist()


def test_the_wood_papers_ablations():
    run = tincry.compare(two_tones(), label="kind", recipe="wood-stages")
    assert set(run.details["comparison"]["features"]) == {
        "raw",
        "EMD",
        "DWT",
        "EMD + DWT",
        "plain statistics",
        "statistics + shape",
    }
    assert run.details["comparison"]["accuracy"].max() == 1


@pytest.mark.parametrize(("kind", "target"), [("mounting", 0.99), ("position", 0.95)])
def test_source_depth_with_one_file_left_out(real_data, kind, target):
    run = tincry.train(sorted(real_data.glob(f"source-depth/{kind}*")), label="depth")
    assert run.summary["evaluation"]["accuracy"] >= target
