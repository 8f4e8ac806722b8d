import numpy as np
import pandas as pd
import pytest

from tincry import find_hits
from tincry.classify.examples import stage_order
from tincry.core.errors import InputError
from tincry.labels.labelling import with_labels
from tincry.store.spreadsheet import write_csv

HITS = pd.DataFrame(
    {
        "source": ["a"] * 4 + ["b"] * 2,
        "channel": [1, 2, 1, 2, 1, 1],
        "record": [0, 0, 1, 1, 0, 7],
        "time_s": [0.0, 1, 2, 3, 1, 5],
        "event_id": [0, 0, 1, 1, 2, -1],
        "amplitude_db": 50.0,
        "kind": ["matrix ", "Matrix", "Matrix", "NA", None, "007"],
    }
)


WARNINGS = []


def labels_of(hits, label=None, labels=None, stages=None):
    labelled = with_labels(hits, label, labels, stages)[0]
    WARNINGS[:] = labelled.warnings
    return labelled.table["label"]


@pytest.fixture
def hits():
    return find_hits(HITS)


@pytest.fixture
def labelled(hits, tmp_path):
    def labelled(option, text, **more):
        (tmp_path / "t.csv").write_text(text.replace(" / ", "\n"), "utf-8")
        return "".join(labels_of(hits, **{option: tmp_path / "t.csv"}, **more).fillna("."))

    return labelled


def test_a_column_with_several_spellings(hits):
    labels = labels_of(hits, label="kind")
    assert labels.fillna("").tolist() == ["Matrix", "Matrix", "Matrix", "NA", "", "007"]
    assert labels.index.equals(hits.table.index)
    assert "'Matrix' is also spelt 'matrix'" in WARNINGS[-1]
    assert "".join(labels_of(hits, label="source")) == "aaaabb"


@pytest.mark.parametrize("given", [{}, {"label": "kind", "stages": "s"}, {"labels": "l", "stages": "s"}])
def test_exactly_one_origin(hits, given):
    with pytest.raises(InputError, match="exactly one"):
        labels_of(hits, **given)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Source,Channel,Record,hit_id,Label / A.DTA,2,0,5,x / b,1,7,0,y / b,1,0,1,", ".x...y"),
        ("record,label / 7,x", ".....x"),
        ("Hit ID,event_id,label / 3,0,x / 3,0,x / 0,0,y", "y..x.."),
        ("event_id,label / 1,x / 2,y", "..xxy."),
        ("file,class / a,x / B,y", "xxxxyy"),
    ],
)
def test_the_most_exact_key_joins(hits, labelled, text, expected):
    assert labelled("labels", text) == expected
    assert not WARNINGS


def test_an_edited_hits_csv_labels_a_run_with_other_hit_ids(hits, tmp_path):
    write_csv(hits.table.assign(mine=["x"] * 4 + ["=1+1", None]), tmp_path / "hits.csv")
    later = find_hits(HITS[HITS["source"] == "b"])
    assert labels_of(later, labels=tmp_path / "hits.csv", label="Mine").fillna("").tolist() == ["=1+1", ""]
    assert "no hit matches 4 of the 5 labelled rows (lines 2, 3, 4, 5)" in WARNINGS[-1]


def test_a_dataframe_indexed_by_hit(hits):
    table = pd.DataFrame({"label": [20, None, 2.5]}, pd.Index([0, 1, 2], name="hit_id"))
    assert labels_of(hits, labels=table).dropna().to_dict() == {0: "20", 2: "2.5"}


def test_spans_hold_their_start_and_not_their_end(hits, labelled):
    assert labelled("stages", "start_s,end_s,label / 1,3,y / 0,1,z / 4,9,x / 20,30,w") == "zyy.yx"
    assert "apply to all 2 sources" in WARNINGS[0]
    assert "no hit lies in the spans in line 5" in WARNINGS[1]
    assert stage_order(hits.table, pd.Series([*"zyy", None, *"yx"])) == ["z", "y", "x"]


def test_spans_by_source_and_section(hits, labelled):
    assert labelled("stages", "source,section,start_s,end_s,label / A,0,0,2,x / b,0,0,9,y") == "xx..yy"
    assert not WARNINGS


def test_a_segment_goes_by_its_middle():
    signal = np.random.default_rng(0).normal(size=4000)
    hits = find_hits({"signal": signal, "rate_hz": 1e5}, settings={"segment.length_s": 0.01})
    spans = pd.DataFrame({"start_ms": [0, 14, 26], "end_ms": [14, 26, 40], "label": [*"xyz"]})
    assert "".join(labels_of(hits, stages=spans)) == "xyyz"


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("labels", "source,label / c,x", "no row matches a hit. Line 2 has source 'c'.* source 'a'"),
        ("labels", "source,record,label / a,0,x", "several hits have source 'a', record 0. Add channel"),
        ("labels", "hit_id,label / 1,x / 2,x / 1,y", "two labels to hit_id 1: 'x' in line 2 and 'y' in line 4"),
        ("labels", "hit_id,label / 1.5,x", "line 2: 1.5 under 'hit_id' must be a whole number"),
        ("labels", "hit_id,label / 1,", "no label in any row"),
        ("labels", "name,label / 1,x", "does not say which hits"),
        ("stages", "start_s,end_s,label / 0,2,x / 5,6,z / 1,3,y", "lines 2, 4: .* overlap"),
        ("stages", "start_s,end_s,label / 2,1,x", "line 2: the end is before the start"),
        ("stages", "start_s,end_s,label / 2,,x", "line 2: end_s is blank"),
        ("stages", "start_s,end_s,label / 10,20,x", "no hit lies in the spans in line 2.* from 0 to 5 s"),
        ("stages", "source,start_s,end_s,label / c,0,20,x", "has source 'c'.* source 'a'"),
    ],
)
def test_refusals(labelled, option, text, message):
    with pytest.raises(InputError, match=f"t.csv.*{message}"):
        labelled(option, text)


def test_spans_need_times(hits, labelled):
    del hits.all["time_s"]
    with pytest.raises(InputError, match="no times"):
        labelled("stages", "start_s,end_s,label / 0,1,x")
