"""What a user stored with format 1 must open in every later release. Never make these files again."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tincry
from tincry.explorer.table import HitTable
from tincry.recipes import load_recipe
from tincry.report import write_report
from tincry.store import load_run

FOLDER = Path(__file__).parent / "format-1"
ANSWERS = pd.read_csv(FOLDER / "answers.csv")
MODELS = [pytest.param(name, marks=[pytest.mark.torch] * ("cnn" in name)) for name in ANSWERS["model"].unique()]


@pytest.mark.parametrize("name", MODELS)
def test_a_model_predicts_as_it_did(name):
    hits, then = tincry.predict(FOLDER / name, FOLDER / "tones.npz").hits, ANSWERS[ANSWERS["model"] == name]
    assert hits["predicted"].tolist() == then["predicted"].tolist()
    np.testing.assert_allclose(hits["confidence"], then["confidence"], atol=0.02)


def test_labels_open_with_their_origin(tmp_path):
    shutil.copy(FOLDER / "run.labels", tmp_path)
    run = load_run(FOLDER / "run")
    labelled = HitTable(run, tmp_path / "run").labelled.astype("str")
    assert labelled.iloc[0].tolist() == ["noise", "hit"]
    assert ((labelled["label"] == "matrix") == (run.hits["cluster"] == 1))[1:].all()


def test_a_run_folder_opens_whole(tmp_path):
    run = load_run(FOLDER / "run")
    assert (len(run.hits), len(run.events), run.summary["clustering"]["k"]) == (48, 24, 2)
    assert load_recipe(FOLDER / "run" / "recipe.toml").cluster.k == 2
    write_report(run, tmp_path)
    assert "48 hits" in (tmp_path / "report.html").read_text(encoding="utf-8")
