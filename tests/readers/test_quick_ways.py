"""Each quick way through a plain file, against the careful way or the format's own library."""

import io
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from nptdms import ChannelObject, TdmsFile, TdmsWriter

import tincry
from tincry.readers.mistras import messages
from tincry.readers.tables import cells, files
from tincry.readers.text import numbers
from tincry.readers.text.columns import Layout
from tincry.readers.text.rows import parsed
from tincry.readers.vallen.flac import decoded

NOISE = np.random.default_rng(0).normal(size=9000)
SIGNALS = {
    "quiet": NOISE * 2,
    "loud": NOISE.clip(-1, 1) * 32767,
    "tone": 9000 * np.sin(np.arange(9000) / 3) + NOISE * 5,
    "spikes": NOISE + 30000 * (np.arange(9000) % 701 == 0),
    "flat": np.full(5000, -7),
    "coarse": (NOISE * 20).round() * 16,
    "short": NOISE[:3] * 100,
}


def _flac(samples: np.ndarray, rate: int = 44100) -> bytes:
    """As Vallen writes it, without the encoder's comment."""
    soundfile.write(file := io.BytesIO(), samples, rate, format="FLAC")
    stream, at = file.getvalue(), 4
    while True:
        is_last, at = stream[at] & 0x80, at + 4 + int.from_bytes(stream[at + 1 : at + 4])
        if is_last:
            return b"fLaC\x80" + stream[5:42] + stream[at:]


@pytest.mark.parametrize("name", SIGNALS)
@pytest.mark.parametrize("rate", [1, 44100, 100_000])
def test_flac_gives_back_what_libsndfile_encoded(name, rate):
    samples = SIGNALS[name].astype(np.int16)
    np.testing.assert_array_equal(decoded(_flac(samples, rate)), samples)


def test_flac_that_is_cut_or_damaged_is_left_to_libsndfile():
    stream = _flac(SIGNALS["tone"][:300].astype(np.int16))
    for at in range(42, len(stream)):
        assert decoded(stream[:at]) is None
        assert decoded(stream[:at] + bytes([stream[at] ^ (1 << at % 8)]) + stream[at + 1 :]) is None


@pytest.mark.parametrize("odd", ["", "3,5;-1e-3\r\n", '"3";"4"\n', "3;4;note\n", "3;\n", "3 4;5\n", "\n", "nan;4"])
def test_rows_split_together_are_those_split_alone(odd):
    layout, lines = Layout(Path(), "u1", 0, ";", ",", 2, (0, 1)), ["1,5; 2\n", "-10;0,25\n", odd]
    alone = [row for row in map(layout.picked, lines) if row]
    assert layout.picked_columns(lines) == [list(column) for column in zip(*alone, strict=True)]


@pytest.mark.parametrize(
    ("form", "bits"), [("{:.6e}", 0), ("{:+14.8f}", 0), ("{:.0f}.", 0), ("{!r}", 4), ("{:.25E}", 4)]
)
@pytest.mark.parametrize(("row", "separator"), [("1,{},x\r\n", ","), ('"a,b", "{}" ,\n', ","), (" 1   {}  2 \r", " ")])
def test_a_column_is_parsed_as_python_parses_its_cells(form, bits, row, separator):
    written = [form.format(each) for each in (NOISE[:300] * 10.0 ** (np.arange(300) % 15 - 9)).tolist()]
    text = "".join(row.format(each.strip() if '"' in row else each) for each in written).encode()
    found, expected = parsed(text, Layout(Path(), "u1", 0, separator, ".", 3, (1,)), 0, 300), np.array(written, float)
    assert (np.abs(found - expected) <= bits * np.spacing(np.abs(expected))).all()


@pytest.mark.parametrize(
    "odd", ["3", "3;", "3;4;5", "3;4 5", "3;4.5", "3;-", "3;,", "3;4e", "3;1e999", "3;nan", '3;"4']
)
def test_an_odd_row_is_left_to_the_careful_way(odd):
    layout = Layout(Path(), "u1", 0, ";", ",", 2, (0, 1))
    assert parsed(b"1;2,5\n\n3;-,5", layout, 1, 2).tolist() == [2.5, -0.5]
    assert all(parsed(f"1;2,5\n{odd}".encode(), layout, 1, count) is None for count in (1, 2))


@pytest.mark.parametrize(
    "odd",
    ["", "\n", " 7 , x\n", "# note,\n", "a,b\n", "7\n", "7,8,9\n", '7,"x\ny"\n', '"7","x,""y"\n', '7, "x"\n', "NA,\n"],
)
def test_a_table_split_by_arrow_is_the_one_split_row_by_row(odd, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_AT_ONCE", 9)
    monkeypatch.setattr(cells, "_LETTERS_AT_ONCE", 5)
    monkeypatch.setattr(cells, "_HEADINGS_WITHIN_ROWS", 2)
    text = "a,b\n" + "1,2\n" * 5 + odd + "3,4\n" * 5
    quick, careful = (cells.in_text(io.StringIO(text), Path("t"), []) for _ in range(2))
    careful = cells.Cells(careful.headings, list(careful.rows), ",")
    pd.testing.assert_frame_equal(cells.frame_of(quick, "t"), cells.frame_of(careful, "t"))


def test_a_comment_leaves_the_rows_on_the_quick_way():
    layout = Layout(Path(), "u1", 0, "\t", ".", 3, (0, 1), commented=True)
    assert parsed(b"0\t1.5\tlead break\n1\t2\n2\t-3\ta\tb\n", layout, 1, 3).tolist() == [1.5, 2, -3]


@pytest.mark.parametrize("lost", [0, 8])
def test_tdms_segments_that_repeat_their_metadata_are_what_nptdms_reads(tmp_path, lost):
    with TdmsWriter(file := io.BytesIO()) as writer:
        for at, step in enumerate([1e-6] * 4 + [2e-6] * 3):
            writer.write_segment([ChannelObject("g", "ai0", np.resize(NOISE[at:], 30_000), {"wf_increment": step})])
    (path := tmp_path / "a.tdms").write_bytes(file.getvalue()[: -lost or None])
    dataset = tincry.read(path)
    assert [each.rate_hz for each in dataset.recordings] == [1e6, 5e5]
    found = np.concatenate([each.read(1) for each in dataset.recordings])
    np.testing.assert_array_equal(found, TdmsFile.read(path)["g"]["ai0"][:].astype(np.float32))
    assert len(dataset.warnings) == bool(lost)


def test_any_range_of_tdms_chunks_is_what_nptdms_reads(tmp_path):
    def segment(count):
        with TdmsWriter(file := io.BytesIO()) as writer:
            facts = {"wf_increment": 1e-6}
            writer.write_segment([ChannelObject("g", f"ai{n}", NOISE[n : n + count * n], facts) for n in (1, 2)])
        # Three more chunks under the same metadata.
        content = bytearray(file.getvalue() + NOISE[100 : 100 + 9 * count].tobytes())
        struct.pack_into("<Q", content, 12, len(content) - 28)
        return content

    (path := tmp_path / "a.tdms").write_bytes(segment(5) + segment(3) + segment(7))
    expected = TdmsFile.read(path)["g"].channels()
    for recording, channel in zip(tincry.read(path).recordings, expected, strict=True):
        for start, stop in [(0, 999), (3, 4), (7, 33), (20, 32), (31, 59)]:
            samples = recording.read(recording.channels[0], start, stop)
            np.testing.assert_array_equal(samples, channel[start:stop].astype(np.float32))


def test_runs_of_mistras_messages_end_where_single_ones_do():
    lengths = [12] * 1500 + [3, 3, 3, 300, 300, 300, 12, 12, 12]
    block = b"".join(struct.pack("<H", length) + b"\x02" * length for length in lengths)
    assert list(messages._ends_of_messages(block[:-1])) == np.cumsum(np.add(lengths, 2))[:-1].tolist()


def test_mistras_blocks_may_end_anywhere(real_data, monkeypatch):
    whole = tincry.read(path := real_data / "mistras" / "260114-4ch-1para.DTA")
    monkeypatch.setattr(messages, "_BLOCK_BYTES", 70_001)
    pieces = tincry.read(path)
    pd.testing.assert_frame_equal(pieces.hits, whole.hits)
    pd.testing.assert_frame_equal(pieces.parametrics, whole.parametrics)
    pd.testing.assert_frame_equal(pieces.waveforms.index, whole.waveforms.index)


@pytest.mark.parametrize(
    ("marks", "odd"),
    [(",.", "\n"), (";,", '9|2| 5~5 ||"b"|"y z"|1\n'), ("\t,", "9|2|NA|1|b|x|1\n"), (",.", "9|2|5|1|b|x|")],
)
def test_a_long_table_read_as_numbers_is_the_one_read_as_text(odd, marks, tmp_path, monkeypatch):
    rows = "".join(f"{n}~5|{n % 2 + 1}|4{n}~25|{n}~125|1.10|x|00{n}\n" for n in range(8))
    text = "Time (s)|Channel|Amplitude (dB)|mine|source|word|name\n" + rows + odd
    (path := tmp_path / "hits.csv").write_text(text.replace("|", marks[0]).replace("~", marks[1]))
    with monkeypatch.context() as slow:
        slow.setattr(numbers, "_all_plain", lambda *_: None)
        careful = tincry.read(path)
    monkeypatch.setattr(files, "_LONG_BYTES", 0)
    monkeypatch.setattr(cells, "_HEADINGS_WITHIN_ROWS", 4)
    monkeypatch.setattr(cells, "_LETTERS_AT_ONCE", 60)
    if "NA" not in odd:
        monkeypatch.setattr(numbers, "_cast", None)
    quick = tincry.read(path)
    pd.testing.assert_frame_equal(quick.hits, careful.hits)
    assert (quick.warnings, quick.hits["mine"][1], quick.hits["name"][1]) == (careful.warnings, 1.125, "001")
