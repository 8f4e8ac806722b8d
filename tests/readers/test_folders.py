"""Several files in one input: names, skipped files, and hits that stand twice."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from instrument_files import some_hits, write_dta, write_vallen

from tincry.core.errors import InputError
from tincry.readers.reading import read


def save(path, seed=0, **columns):
    path.parent.mkdir(exist_ok=True)
    np.savez(path, waveforms=np.random.default_rng(seed).normal(size=(3, 100)), rate_hz=1e6, **columns)


def bare(hits):
    return [replace(hit, has_waveform=False) for hit in hits]


def counts(dataset):
    return dataset.hits["source"].value_counts().to_dict()


def test_a_mixed_folder(tmp_path):
    save(tmp_path / "a" / "x.npz", 1, event_id=[0, 0, 1], good=[True, False, True], kind=[1, 2, 3])
    save(tmp_path / "b" / "x.npz", 2, event_id=[0, 1, 1], kind=list("abc"))
    write_vallen(tmp_path / "table.pridb", some_hits(2))
    save(tmp_path / ".hidden" / "x.npz", 3)
    save(tmp_path / "run" / "details.npz", 4)
    (tmp_path / "run" / "hits.parquet").touch()
    (tmp_path / "run" / "summary.json").write_text('{"format_version": 1}', "utf-8")
    (tmp_path / "notes.txt").write_text("* notes", "utf-16")
    np.savez(tmp_path / "truth.npz", labels=[1])
    dataset = read([tmp_path, tmp_path / "b" / ".." / "a" / "x.npz"])
    hits = dataset.hits
    assert hits["source"].tolist() == ["a/x"] * 3 + ["b/x"] * 3 + ["table"] * 2
    assert hits["event_id"].tolist() == [0, 0, 1, 2, 3, 3, pd.NA, pd.NA]
    assert hits.dtypes[["saturated", "good", "kind"]].tolist() == ["bool", "boolean", "str"]
    assert len(dataset.waveforms) == 8
    (warning,) = dataset.warnings
    assert all(part in warning for part in ("2 files", "notes.txt", "truth.npz"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("x.wfs", "AEwin"), ("x.pdf", "not in a format"), ("x.DTA", "not the Mistras"), ("", "nothing to read")],
)
def test_refusals(tmp_path, name, cause):
    (tmp_path / (name or "x.txt")).write_bytes(b"something else")
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize(("inputs", "cause"), [("nowhere.pridb", "does not exist"), ([], "No input"), (3, "int")])
def test_no_input(inputs, cause):
    with pytest.raises(InputError, match=cause):
        read(inputs)


@pytest.mark.parametrize("name", ["x.npz", "x.DTA"])
def test_a_copied_file_counts_once(tmp_path, name):
    if name == "x.npz":
        save(tmp_path / name)
    else:
        write_dta(tmp_path / name, [*some_hits(2), *bare(some_hits(1, start_s=9))])
    shutil.copy(tmp_path / name, tmp_path / f"Copy of {name}")
    dataset = read(tmp_path)
    assert counts(dataset) == {"x": 3}
    assert dataset.warnings == ("Copy of x repeats 3 hits of x; they count once, under x.",)


def test_a_copied_stream_counts_once(tmp_path):
    for name, value in {"x": 1.0, "x (2)": 1.0, "y": 2.0}.items():
        np.save(tmp_path / f"{name}.npy", np.full(100, value))
    dataset = read(tmp_path, rate_hz=1e6)
    assert [each.source for each in dataset.recordings] == ["x", "y"]
    assert "x (2) is a copy of x" in dataset.warnings[0]


@pytest.mark.parametrize("with_waveforms", [True, False])
def test_a_file_that_goes_on_from_another(tmp_path, with_waveforms):
    first, second = some_hits(12), some_hits(5, seed=1, start_s=99)
    write_vallen(tmp_path / "z.pridb", first if with_waveforms else bare(first))
    write_vallen(tmp_path / "a.pridb", bare(first), second)
    dataset = read(tmp_path)
    assert counts(dataset) == {"z": 12, "a": 5}
    assert dataset.hits["hit_id"].tolist() == list(range(17))
    np.testing.assert_allclose(dataset.waveforms[4], second[4].volts, atol=2e-6)


def test_the_copy_with_a_waveform_is_kept(tmp_path):
    write_vallen(tmp_path / "a.pridb", bare(some_hits()))
    write_vallen(tmp_path / "longer name.pridb", some_hits())
    assert counts(read(tmp_path)) == {"longer name": 12}


def test_equal_times_and_chance_values_are_no_repeats(tmp_path):
    one, other = some_hits(seed=1), some_hits(seed=2)
    other[4] = one[4]
    write_vallen(tmp_path / "a.pridb", bare(one))
    write_vallen(tmp_path / "b.pridb", bare(other))
    for seed in (1, 2):
        save(tmp_path / f"{seed}.npz", seed, time_s=[1, 2, 3], amplitude_db=[50, 50, 50])
    assert counts(read(tmp_path)) == {"a": 12, "b": 12, "1": 3, "2": 3}


def test_coarse_tables_that_often_agree_lose_nothing():
    levels = np.random.default_rng(0).integers(40, 44, (2, 500))
    tables = [pd.DataFrame({"time_s": np.arange(500), "amplitude_db": each}) for each in levels]
    assert len(read(tables).hits) == 1000


def test_dead_channels_are_no_repeats():
    tests = [{"waveforms": [np.zeros(99), np.arange(99) * size], "rate_hz": 1e6} for size in (1.0, 2.0)]
    assert len(read(tests).hits) == 4
