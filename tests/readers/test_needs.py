"""What the readers ask for, and that an answer to it mends the fault."""

import pickle

import h5py
import numpy as np
import pandas as pd
import pytest

import tincry
from tincry.core.errors import AnswerNeeded
from tincry.core.jobs import Jobs
from tincry.core.needs import Meaning, Need
from tincry.readers.formats import FORMATS
from tincry.readers.reading import read_any
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import read_load_curve
from tincry.readers.tables import hit_headings as known
from tincry.readers.tables.choices import choices_for, look_alikes, offered_unit, renaming
from tincry.readers.tables.raw_tables import RawTable, meanings_of


def need_of(path, **settings):
    [fault] = read_any(path, ReadSettings(**settings), Jobs(1)).unread.values()
    return fault.need


def read(path, **settings):
    return tincry.read(path, settings=ReadSettings(**settings))


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def test_a_heading_without_a_unit_comes_with_all_headings_and_their_values(tmp_path):
    table = written(tmp_path / "t.csv", "TIME,LOAD_PAC,load level,AMP,RISE\n1.5,10,a,50,12\n2.5,20,b,60,30\n")
    need = need_of(table)
    assert (need.setting, need.file) == ("read.columns", table)
    assert need.meanings[0] == Meaning("TIME", ("1.5", "2.5"), "time_s", is_unsure=True)
    assert [(each.column, offered_unit(each)) for each in need.meanings[3:]] == [
        ("amplitude_db", "dB"),
        ("rise_time_s", "µs"),
    ]
    assert look_alikes(need.meanings) == {"LOAD_PAC": "load_n"}
    columns = renaming({}, need.meanings, {"TIME": ("time_s", "min"), "LOAD_PAC": ("load_n", "kN")}, False)
    hits = read(table, columns=columns).hits
    assert (hits["time_s"].tolist(), hits["load_n"].tolist()) == ([90, 150], [10e3, 20e3])


def test_every_choice_is_read_back_as_itself():
    meanings, wanted = [Meaning("Spalte [x]", ("1",))], [*known.KEYS, *known.FEATURES, *known.EXTRAS, known.STRESS]
    for choice in (each for each in choices_for(meanings, False) if each.group != "Signal"):
        for unit in choice.units or [""]:
            columns = renaming({}, meanings, {"Spalte [x]": (choice.column, unit)}, False)
            headings = known.spelled_out(RawTable("", ["Spalte [x]"], pd.DataFrame()).renamed(columns).headings)
            [found] = meanings_of(RawTable("", headings, pd.DataFrame()), wanted)
            assert (found.column, offered_unit(found), found.is_unsure) == (choice.column, unit, False)


def test_of_two_headings_for_one_column_either_can_be_set_aside(tmp_path):
    table = written(tmp_path / "t.csv", "Time,Time (s),Amplitude (dB),Counts\n7,1,50,3\n8,2,60,4\n")
    meanings = need_of(table).meanings
    assert [each.is_unsure for each in meanings] == [True, True, False, False]
    hits = read(table, columns=renaming({}, meanings, {"Time": ("", "")}, False)).hits
    assert (hits["time_s"].tolist(), hits["time_input"].tolist()) == ([1, 2], [7, 8])


def test_two_columns_can_be_swapped(tmp_path):
    table = written(tmp_path / "t.csv", "Rise time (us),Duration (us),Counts\n100,1,3\n")
    answers = {"Rise time (us)": ("duration_s", "µs"), "Duration (us)": ("rise_time_s", "ms")}
    hits = read(table, columns=renaming({}, read(table).sources[0].meanings, answers, False)).hits
    assert hits[["rise_time_s", "duration_s"]].to_numpy().tolist() == [[1e-3, 1e-4]]


def test_an_answer_for_one_table_leaves_another_its_own_unit(tmp_path):
    curve = written(tmp_path / "c.csv", "Time (min),Load (kN)\n0,0\n1,2\n")
    table = read_load_curve(curve, ReadSettings(columns={"TIME": "time (s)", "LOAD": "load (N)"})).table
    assert table.to_numpy().tolist() == [[0, 0], [60, 2000]]


def test_a_table_with_a_row_for_each_event_can_be_given_its_units(tmp_path):
    table = written(tmp_path / "t.csv", "event,t1,t2\n1,1000,1001\n2,2002,2000\n")
    meanings = need_of(table).meanings
    dataset = read(table, columns=renaming({}, meanings, {"t1": ("t1_s", "ms"), "t2": ("t2_s", "ms")}, False))
    assert dataset.hits["time_s"].tolist() == [1, 1.001, 2, 2.002]
    assert [each.heading for each in dataset.sources[0].meanings] == ["event", "t1", "t2"]


def test_a_signals_columns_can_be_given_other_roles(tmp_path):
    rows = "".join(f"{row * 1e-6:.7f},{row % 3},{row % 5}\n" for row in range(100))
    table = written(tmp_path / "t.csv", f"t,CH1,Probe\n{rows}")
    meanings = read(table).sources[0].meanings
    assert [each.column for each in meanings] == ["time_s", "channel 1", ""]
    columns = renaming({}, meanings, {"CH1": ("", ""), "Probe": ("channel 2", "mV")}, False)
    [recording] = read(table, columns=columns).recordings
    np.testing.assert_allclose(recording.read(2, 0, 6), [0, 1e-3, 2e-3, 3e-3, 4e-3, 0], rtol=1e-6)


@pytest.mark.parametrize(("encoding", "remark"), [("cp1251", "трещина"), ("gbk", "裂纹亐")])
def test_an_encoding_is_asked_for_and_suffices(tmp_path, encoding, remark):
    table = written(tmp_path / "t.csv", f"Time (s),Amplitude (dB),Remark\n1,50,{remark}\n", encoding)
    assert need_of(table) == Need("read.encoding", table)
    assert read(table, encoding=encoding).hits["Remark"].tolist() == [remark]


def test_foreign_headings_are_shown_once_their_encoding_is_known(tmp_path):
    table = written(tmp_path / "t.csv", "时间,幅值\n1,50\n3,60\n", "gbk")
    assert need_of(table).setting == "read.encoding"
    meanings = need_of(table, encoding="gbk").meanings
    columns = renaming({}, meanings, {"时间": ("time_s", "s"), "幅值": ("amplitude_db", "dB")}, False)
    assert read(table, encoding="gbk", columns=columns).hits["amplitude_db"].tolist() == [50, 60]


def test_bare_samples_are_asked_for_their_type_and_then_their_rate(tmp_path):
    np.random.default_rng(0).integers(-300, 300, 500).astype("<i2").tofile(samples := tmp_path / "card.dat")
    assert need_of(samples) == Need("read.raw_type", samples)
    assert need_of(samples, raw_type="int16") == Need("read.rate_hz", samples)
    assert need_of(written(tmp_path / "text.dat", "Zeitpunkt;Pegel\n1;50\n")).setting == "read.columns"


def test_several_arrays_are_offered_with_their_shapes(tmp_path):
    with h5py.File(path := tmp_path / "two.h5", "w") as file:
        file["left"], file["right"] = np.zeros(5000), np.zeros((4000, 2))
    assert need_of(path).choices == {"right": "4,000 × 2", "left": "5,000"}
    assert need_of(path, variable="other").setting == "read.variable"


def test_a_need_comes_back_from_another_process(tmp_path):
    np.save(path := tmp_path / "bare.npy", np.zeros(500))
    [fault] = read_any(path, ReadSettings(), Jobs(1)).unread.values()
    for each in (fault, AnswerNeeded(fault, fault.need)):
        copy = pickle.loads(pickle.dumps(each))
        assert (str(copy), copy.need) == (str(fault), Need("read.rate_hz", path))


def test_every_format_can_be_sent_to_a_worker():
    assert all(pickle.loads(pickle.dumps(each)) is each for each in FORMATS)
