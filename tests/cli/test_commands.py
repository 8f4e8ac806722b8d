import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from command import tincry
from signals import two_tones

from tincry.store import load_run


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_demo_writes_a_whole_run_without_progress_bars(tmp_path):
    outcome = tincry("demo")
    assert outcome.status == 0
    assert "3 clusters" in outcome.out
    assert "%" not in outcome.err
    names = {path.name for path in (tmp_path / "tincry-demo").iterdir()}
    assert names >= {
        "report.html",
        "figures",
        "hits.csv",
        "hits.parquet",
        "recipe.toml",
        "summary.json",
        "details",
    }


@pytest.mark.usefixtures("unrendered")
def test_a_runs_recipe_repeats_it_and_set_overrides_a_flag():
    np.savez("tones.npz", **two_tones())
    assert tincry("analyze", "tones.npz", "--clusters", 2, "--set", "cluster.k=3", "--seed", 5).status == 0
    assert tincry("analyze", "tones.npz", "--recipe", "tincry-tones/recipe.toml", "--out", "again").status == 0
    first, again = load_run("tincry-tones"), load_run("again")
    pd.testing.assert_frame_equal(first.hits, again.hits, check_exact=True)
    assert again.summary["clustering"]["k"] == 3


def test_a_simulated_stream_is_written_described_and_analysed():
    assert tincry("simulate", "stream", "--out", "sim", "--set", "duration_s=1").status == 0
    assert "1 s at 2,000 kHz" in tincry("info", "sim/stream.npz").out
    assert tincry("analyze", "sim/stream.npz", "--out", "run").status == 0
    run = load_run("run")
    assert len(run.hits) == pytest.approx(len(pd.read_csv("sim/truth.csv")), rel=0.3)
    assert "envelope" in run.details


def test_recipes_are_listed_and_printed():
    assert tincry("recipes").out.startswith("default")
    assert "[detect]" in tincry("recipes", "default").out


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("absent.npz", lambda path: None, "exist"),
        ("empty.pridb", lambda path: path.write_bytes(b""), "empty"),
        ("foreign.DTA", lambda path: path.write_bytes(b"%PDF-1.4 " * 50), ""),
        ("bare.npy", lambda path: np.save(path, np.zeros(100)), "--rate"),
        ("nan.npz", lambda path: np.savez(path, signal=np.r_[np.ones(99), np.nan], rate_hz=1e6), "NaN"),
    ],
)
def test_a_faulty_input_gives_status_2_and_one_message(tmp_path, name, make, cause):
    make(tmp_path / name)
    outcome = tincry("analyze", name, "--out", "run")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert name in outcome.err
    assert cause in outcome.err
    assert not (tmp_path / "run").exists()


def test_help_imports_nothing_heavy():
    code = "import sys, tincry.cli; print(sorted({'numpy', 'pandas', 'numba', 'pydantic'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("option", ["--filter", "--load", "--clusters"])
def test_an_option_that_is_given_twice_is_refused(option):
    outcome = tincry("analyze", "test.npz", option, "2", option, "3")
    assert (outcome.status, f"{option} is given 2 times" in outcome.err) == (2, True)


def test_info_imports_none_of_the_slow_libraries(tmp_path):
    np.savez(tmp_path / "a.npz", waveforms=np.ones((2, 64)), rate_hz=2e6)
    code = "import sys, tincry.cli.app as a; a.run_command(['info', 'a.npz'], None); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert {"numba", "scipy.signal", "scipy.stats", "sklearn", "matplotlib"}.isdisjoint(loaded)
