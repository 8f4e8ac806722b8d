from contextlib import suppress
from uuid import uuid4

import exports
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from instrument_files import RATE_HZ, some_hits, write_dta

import tincry
from tincry import InputError, read
from tincry.readers.settings import ReadSettings

EXPECTED = pd.DataFrame(
    {"time_s": [1.25, 62.0000015], "channel": [2, 1], "amplitude_db": [49.0, 72], "rise_time_s": [18e-6, 1500e-6]}
    | {"counts": [9.0, 55], "duration_s": [36e-6, 2177e-6], "energy_aj": [74.104, 43337]}
)
PLAIN = (
    "Time (s)\tChannel\tAmplitude [dB]\tRise Time (µs)\tCOUNTS\tduration_ms\tAbsolute Energy (aJ)\tEnergy\tMass\tNote\n"
    "1.25\t2\t49\t18\t9\t0.036\t74.104\t1\t1.5\t=1+1\n62.0000015\t1\t72\t1500\t55\t2.177\t43337\t9\t2.25\t007\n"
)
AEWIN = """C:\\AE\\test.DTA
AEwin Version E5.60, Channel 1: Threshold 45 dB

 ID SSSSSSSS.mmmuuun  PARA1  CH  RISE  COUN  ENER  DURATION AMP  SIG STRNGTH  ABS-ENERGY
128        0.0000000  Start Test
  1        1.2500000  0.250   2    18     9     1        36  49  100.000E+00  74.104E+00
  2        2.0000000  0.300
     [  1:  0.0002  21 ]
  1       62.0000015  0.500   1  1500    55     9      2177  72    2.500E+03  43.337E+03
"""
AEWIN_DAYS = (
    AEWIN.replace("SSSSSSSS.", "DDD HH:MM:SS.").replace(" 1.25", "0 00:00:01.25").replace(" 62.", "0 00:01:02.")
)
LISTING = (
    "Id\tDSET\tHHMMSS\tMSEC\tCHAN\tA\tR\tCNTS\tD\tE\tRMS\n\t\t[hhmmss]\t[ms.µs ]\t\t[dB]\t[µs]\t\t[µs]\t[eu]\t[µV]\n"
    "La\tLabel 1: 23:59 Resume\nDt\t16 Oktober 2020 Host Time: 23:59:24\n"
    "Ev\t3\t23:59:25\t250.0000\t2\t49.0\t18.0\t9\t36.0\t74104E-3\t2.5\n"
    "Ht\t4\t00:00:26\t0.0015\t1\t72.0\t1500.0\t55\t2177.0\t43337E00\t2.5\n"
)
UNITS_ROW = "time\tch\tamplitude\trise time\tcounts\tduration\tenergy\ns\t\tmV\tms\t\tµs\taJ\n" + (
    "1.25\t2\t0.2818383\t0.018\t9\t36\t74.104\n62.0000015\t1\t3.9810717\t1.5\t55\t2177\t43337\n"
)


def assert_expected(path, **options):
    hits = read(path, **options).hits
    pd.testing.assert_frame_equal(hits[list(EXPECTED)], EXPECTED, rtol=1e-7, atol=0)
    return hits


@pytest.mark.parametrize("way", exports.resaved(""))
@pytest.mark.parametrize("text", [PLAIN, LISTING, UNITS_ROW], ids=["plain", "listing", "units"])
def test_a_table_however_it_was_saved(tmp_path, text, way):
    (path := tmp_path / "é test.csv").write_bytes(exports.resaved(text)[way])
    hits = assert_expected(path)
    if text is PLAIN:
        assert hits[["Mass", "Note", "mistras_energy"]].to_numpy().tolist() == [[1.5, "=1+1", 1], [2.25, "007", 9]]


@pytest.mark.parametrize("text", [AEWIN, AEWIN_DAYS, AEWIN.replace(".", ",").replace(",mmm", ".mmm"), AEWIN.lower()])
def test_aewin_tables_have_other_rows_and_no_units(tmp_path, text):
    (path := tmp_path / "test.TXT").write_text(text)
    hits = assert_expected(path)
    assert hits[["para1", "signal_strength_vs"]].to_numpy().tolist() == [[0.25, 1e-10], [0.5, 2.5e-9]]


def test_workbooks_parquet_files_and_data_frames(tmp_path):
    (tmp_path / "plain.txt").write_text(PLAIN, encoding="utf-8")
    table = pd.read_csv(tmp_path / "plain.txt", sep="\t").drop(columns="Note")
    table.to_excel(tmp_path / "book.xlsx", startrow=2, index=False)
    table.to_parquet(tmp_path / "no suffix")
    for each in (table, tmp_path / "book.xlsx", tmp_path / "no suffix"):
        assert_expected(each)


@pytest.mark.parametrize("name", ["hits.csv", "hits.parquet"])
def test_tincrys_own_tables_open_again(tmp_path, name):
    table = EXPECTED.assign(source=["=a", "b"], saturated=[True, False], label=["+x", "007"])
    run = tincry.analyze(table, out=tmp_path / "run")
    hits = read(tmp_path / "run" / name).hits
    columns = [*table, "record", "ra_value_s_per_v"]
    pd.testing.assert_frame_equal(hits[columns], run.hits[columns], check_dtype=False)


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["2024-01-31 23:59:59.5", "2024-02-01T00:00:01"], [0.5, 2]),
        (["31.01.2024 23:59:59,5", "01.02.2024 00:00:01"], [0.5, 2]),
        (["1/31/2024 11:59:59.5 PM", "2/1/2024 12:00:01 AM"], [0.5, 2]),
        (["01/02/2024 10:00:00", "01/02/2024 10:00:07"], [0, 7]),
    ],
)
def test_dates(times, expected):
    assert read(pd.DataFrame({"Time": times, "Amplitude (dB)": 50})).hits["time_s"].tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Time (s),Amplitude (dB),Duration\n1,50,30\n", "'Duration' states no unit"),
        ("Time (s),Amplitude (dB)\n1,50\n2,loud\n", "line 3: 'loud'"),
        ("Time (s);Amplitude (dB)\n1.250;50\n", "may mean 1.25 or 1250"),
        ("Time (s);Amplitude (dB);Heat\n1;50;1.250\n", "under 'Heat' may mean"),
        ("Time,Amplitude (dB)\n01/02/2024 10:00:00,50\n02/02/2024 10:00:00,50\n", "dates .* are unclear"),
        (AEWIN.replace("    18     9", ""), "line 6 has fewer"),
        ("Time (s),Load (N)\n1,50\n2,60\n", "is a load curve"),
    ],
)
def test_what_is_unclear_is_asked_for(tmp_path, text, message):
    (path := tmp_path / "test.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(path)


def test_a_users_own_id_and_words_are_not_aewins():
    table = pd.DataFrame(
        {"ID": [1, 2, 3], "AMP": 50, "Abs. Energy (aJ)": 10, "Channel": "CH2", "Note": [None, "x", None]}
    )
    assert read(table).hits[["ID", "channel"]].to_numpy().tolist() == [[1, 2], [2, 2], [3, 2]]
    with pytest.raises(InputError, match="'Rise' states no unit"):
        read(pd.DataFrame({"Amplitude (dB)": [50], "Rise": 0.01}))


@pytest.mark.parametrize(("began", "first"), [("11:59:24 PM", "23:59:25"), ("23:59:59", "00:00:00")])
def test_a_listing_counts_from_its_start(tmp_path, began, first):
    (path := tmp_path / "test.txt").write_text(
        LISTING.replace("23:59:25", first).replace("23:59:24", began), encoding="utf-8"
    )
    assert read(path).hits["time_s"][0] == 1.25


def test_the_recipe_maps_other_headings(tmp_path):
    (path := tmp_path / "test.csv").write_text("Zeit;Pegel;Dauer\n1,5;50;30\n")
    columns = {"zeit": "time (ms)", "Pegel": "amplitude_db", "DAUER": "duration (us)"}
    hits = read(path, settings=ReadSettings(columns=columns)).hits
    assert hits[["time_s", "amplitude_db", "duration_s"]].iloc[0].tolist() == [0.0015, 50, 30e-6]


def test_a_table_cut_in_its_last_row(tmp_path):
    (path := tmp_path / "test.txt").write_text(AEWIN[:-40])
    dataset = read(path)
    assert (len(dataset.hits), "cut short" in dataset.warnings[0]) == (1, True)


def test_an_export_beside_its_recording_and_side_tables_are_skipped(tmp_path):
    write_dta(tmp_path / "test.DTA", some_hits())
    (tmp_path / "test.TXT").write_text(AEWIN)
    (tmp_path / "labels.csv").write_text("channel,record,label\n" + "1,2,3\n" * 100)
    (tmp_path / "positions.csv").write_text("time_s,x_mm,y_mm\n" + exports.lines(np.arange(300).reshape(-1, 3), ","))
    (tmp_path / "sensors.csv").write_text("Channel;X (mm)\n1;0\n2;100\n")
    (tmp_path / "machine.csv").write_text("Time,Force\ns,kN\n0,0\n1,2\n")
    dataset = read(tmp_path)
    assert [each.name for each in dataset.sources] == ["test"]
    named = [name for name in sorted(path.name for path in tmp_path.iterdir()) if name in " ".join(dataset.warnings)]
    assert named == ["labels.csv", "test.TXT"]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("timed", [True, False])
def test_a_folder_of_waveforms_joins_its_table(tmp_path, header, timed):
    hits, folder = some_hits(), tmp_path / "test"
    folder.mkdir()
    for number, hit in enumerate(hits, 1):
        name = f"test_{hit.channel}_{number}_{int((1 + hit.time_s) * 1e6)}.txt"
        (folder / name).write_text(exports.aewin_waveform(100 * hit.volts, hit.channel, number, 1 + hit.time_s, header))
    peaks = [round(20 * np.log10(np.abs(hit.volts).max() / 1e-6)) for hit in hits]
    table = pd.DataFrame({"ID": 1, "SSSSSSSS.mmmuuun": [1 + hit.time_s for hit in hits], "AMP": peaks, "COUN": 3})
    table = table.assign(CH=[hit.channel for hit in hits]).drop(columns=["SSSSSSSS.mmmuuun"] * (not timed))
    table.to_csv(tmp_path / "test.TXT", sep=" ", index=False)
    for named in (tmp_path, folder, tmp_path / "test.TXT"):
        dataset = read(named, rate_hz=None if header else RATE_HZ)
        assert [(each.name, each.calibrated) for each in dataset.sources] == [("test", True)]
        np.testing.assert_allclose(
            [dataset.waveforms[at] for at in dataset.hits["hit_id"]], [hit.volts for hit in hits], atol=1e-8
        )
    if not header:
        assert "--rate" in read(tmp_path).warnings[0]
        with pytest.raises(InputError, match="--rate"):
            read(folder)


@pytest.mark.parametrize(
    "text", [PLAIN, AEWIN, AEWIN_DAYS, LISTING, exports.aewin_waveform(np.arange(70) / 8)], ids=range(5)
)
@given(st.data())
def test_a_cut_or_corrupted_file_gives_a_result_or_a_refusal(tmp_path, text, data):
    (path := tmp_path / f"{uuid4().hex}.txt").write_bytes(data.draw(exports.damaged(text.encode())))
    with suppress(InputError):
        assert len(read(path).hits) <= 6


def test_the_real_exports(real_data):
    assert len(read(real_data / "vallen-listing").hits) == 1996
    assert read(real_data / "aewin-waveforms").hits["channel"].tolist() == [4, 3, 1, 2]
    dataset = read(real_data / "aewin-tensile", rate_hz=5e6)
    assert dataset.hits["source"].value_counts().to_dict() == {"EXP2001": 272, "EXP2008": 39}
    peaks = 20 * np.log10([np.abs(each).max() / 1e-6 for each in dataset.waveforms.read()])
    # One record peaks just before its trigger, which AEwin does not count.
    assert (np.abs(peaks - dataset.hits["amplitude_db"][dataset.waveforms.index.index]) < 1.5).sum() == 38
    for export in real_data.glob("digital-wave/*_waves.*"):
        text, binary = read(export), read(export.with_name(export.stem.removesuffix("_waves") + ".wave"))
        assert [each.sources[0].files[0].suffix.lower() for each in (text, binary)] == [".txt", ".wave"]
        np.testing.assert_allclose(text.waveforms.read(), binary.waveforms.read(), atol=1e-4)
        np.testing.assert_allclose(text.hits["time_s"], binary.hits["time_s"], atol=1e-3)
