import contextlib
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tincry.core.data import Source
from tincry.core.errors import InputError
from tincry.readers.side import tables as side_tables
from tincry.readers.side.source_names import match_sources
from tincry.readers.side.tables import read_side_table
from tincry.readers.tables import cells
from tincry.readers.tables.headings import METRES, SECONDS, Column
from tincry.store.spreadsheet import write_csv

SPANS = [Column("start_s", SECONDS, required=True), Column("end_s", SECONDS), Column("label", required=True)]
CLEAN = "start_s,end_s,label\n0,0.3,élastique\n0.3,1200.5,fibre break\n"
EXPECTED = {"start_s": [0, 0.3], "end_s": [0.3, 1200.5], "label": ["élastique", "fibre break"]}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", wanted=SPANS):
        path = tmp_path / "mes étapes.csv"
        path.write_bytes(text.encode(encoding))
        return read_side_table(path, wanted)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(read, encoding, line_end):
    assert read(CLEAN.replace("\n", line_end), encoding).to_dict("list") == EXPECTED


@pytest.mark.parametrize("label", ["Deë Bösö-Vaçsüsî", "daño", "Größe", "Rissbildung ä", "6 °C – 21 µm"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_few_accents_are_not_taken_for_another_script(read, label, encoding):
    assert read(f"start (µs),label\n0,{label}\n", encoding)["label"].item() == label


@pytest.mark.parametrize(
    "text",
    [
        "Start (s);End (s);Label\n0;0,3;élastique\n0,3;1.200,5;fibre break",
        "sep=;\nStart, s;End, s;LABEL;;\n0;0,3;élastique;;\n;;;;\n0,3;1 200,5;fibre break;;\n",
        "START [ms]\tend/ms\tlabel\n0\t300\télastique\n300\t1200500\tfibre break\n",
        'Start, end, label\n\nstart,end,label\n[s],(s),-\n0,"0,3",élastique\n"0,3","1200,5",fibre break',
        ' "start_s" , "end in s" , "label" \n 0 , .3 , "élastique" \n\n3e-1,"1,200.5",  fibre break\n',
        '# start_s end_s label\n0   0.3  élastique\n# checked\n0.3 1200.5 "fibre break"\n',
        "# start_s,end_s,label\n0,0.3,élastique\n# start_s,end_s,label\n0.3,1200.5,fibre break\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text).to_dict("list") == EXPECTED


def test_workbook_with_a_cover_sheet_a_title_and_mixed_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the label"])
    sheet = book.create_sheet("Stages")
    for row in [[], ["Beam"], [None, "Start (min)", "Label"], [None, 1.125, 20], [], [None, "1,5", "007"]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = read_side_table(tmp_path / "a.xlsx", SPANS)
    assert table.to_dict("index") == {4: {"start_s": 67.5, "label": "20"}, 6: {"start_s": 90, "label": "007"}}
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="'Stages' and 'Stages Copy'"):
        read_side_table(tmp_path / "a.xlsx", SPANS)


def test_lengths_are_converted_and_other_columns_carried(read):
    wanted = [Column(f"{axis}_m", METRES) for axis in "xyz"]
    table = read("x_mm,Y (cm),z in,x axis,Lay-up\n5,2,10,a,007\n", wanted=wanted)
    assert table.iloc[0].to_dict() == {"x_m": 0.005, "y_m": 0.02, "z_m": 0.254, "x axis": "a", "Lay-up": "007"}


def test_labels_stay_as_written_through_tincrys_own_csv(tmp_path):
    labels = ["NA", "007", "1.10", "=1+1", "-45", "'tis", "None", 'a, "b"', "#1"]
    write_csv(pd.DataFrame({"start_s": 1.234, "label": labels}), tmp_path / "hits.csv")
    table = read_side_table(tmp_path / "hits.csv", SPANS)
    assert table.to_dict("list") == {"start_s": [1.234] * len(labels), "label": labels}


@pytest.mark.parametrize(("other", "value"), [("2,5", 1.234), ("2.5", 1234), ("0,000", 1.234)])
def test_other_numbers_settle_an_ambiguous_one(read, other, value):
    assert read(f"start_s;end_s;label\n1,234;{other};a\n")["start_s"].item() == value


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start_s;label\n0;a\n1,234;b\n", "line 3: '1,234' under 'start_s' may mean 1.234 or 1234"),
        ("start_s;label\n1.234;b\n", "line 2: '1.234' under 'start_s' may mean"),
        ("Start,label\n5,a\n", "'Start' states no unit .* 5 in line 2"),
        ("Start (days),label\n5,a\n", "states no unit"),
        ("start_s,label\nms,\n5,a\n", "in s by its heading and in ms by line 2"),
        ("start_s,label\n\n1:30,a\n", "line 3: '1:30' under 'start_s' is not a number"),
        ("start_s,label\n1e999,a\n", "is not a number"),
        ("start_s,label\n1,5,a\n", "line 2 has more cells than its 2 headings"),
        ('start_s,label\n1,"a\n2,b\n', "line 2: a quotation mark is never closed"),
        ("Start (s),Start (ms),label\n1,2,a\n", "could be start_s"),
        ("start_s,kind\n1,a\n", "no column 'label'; its headings are 'start_s', 'kind'"),
        ("start_s,label\n", "no rows"),
        ("", "no headings"),
        ("PK\x03\x04 cut short", "damaged"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=f"mes étapes.csv.*{message}"):
        read(text)


def test_limits(read, monkeypatch):
    monkeypatch.setattr(side_tables, "MOST_CELLS", 5)
    with pytest.raises(InputError, match="over 5 cells"):
        read(CLEAN)
    monkeypatch.setattr(cells, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="such a table may hold"):
        read(CLEAN)


@given(at=st.integers(0, len(CLEAN)), cut=st.integers(0, 60), noise=st.binary(max_size=6))
def test_a_damaged_table_is_read_or_refused(tmp_path_factory, at, cut, noise):
    path = tmp_path_factory.getbasetemp() / "damaged.csv"
    path.write_bytes(CLEAN.encode()[:at] + noise + CLEAN.encode()[at + cut :])
    with contextlib.suppress(InputError):
        assert read_side_table(path, SPANS)["start_s"].dtype == "float64"


FILES = {"a/x": "d/a/x.npz", "b/x": "d/b/x.npz", "Beam 1.5": "d/a/Beam 1.5.DTA", "007": "d/007.wav"}
SOURCES = [Source(name, "any", (Path(file),)) for name, file in FILES.items()]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["A\\X.NPZ", "d/b/x", "c/x"], ["a/x", "b/x", ""]),
        (["beam 1.5", "BEAM 1.5.dta", "Beam 1", "7"], ["Beam 1.5", "Beam 1.5", "", "007"]),
        (["C:\\moved\\Beam 1.5.csv"], ["Beam 1.5"]),
        (["a/Beam 1.5", "b/Beam 1.5"], ["Beam 1.5", ""]),
    ],
)
def test_source_names(names, expected):
    assert match_sources(pd.Series(names), SOURCES, "t.csv").fillna("").tolist() == expected


def test_a_name_that_fits_two_sources_is_refused():
    with pytest.raises(InputError, match="'x' may be 'a/x' or 'b/x'"):
        match_sources(pd.Series(["x"]), SOURCES, "t.csv")
