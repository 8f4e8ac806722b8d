"""A `Tail` gives, piece by piece, what reading the finished file gives."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from following import copy_rows, growing
from instrument_files import RATE_HZ, Hit, dta_hit, some_hits, write_dta, write_vallen
from nptdms import ChannelObject, TdmsWriter

from tincry import InputError
from tincry.readers import growing as shared
from tincry.readers.format import Request
from tincry.readers.labview import tdms
from tincry.readers.mistras import dta, waveforms
from tincry.readers.settings import ReadSettings
from tincry.readers.vallen import pair

HITS = [replace(hit, has_waveform=at % 7 > 0) for at, hit in enumerate(some_hits(90))]


@pytest.fixture(autouse=True)
def short_memory(monkeypatch):
    monkeypatch.setattr(shared, "KEPT_HITS", 3)
    monkeypatch.setattr(shared, "_KEPT_ROWS", 10)
    monkeypatch.setattr(waveforms, "MOST_CHECKED", 3)


def with_peaks(dataset):
    peaks = {hit_id: np.abs(signal).max() for hit_id, signal in (dataset.waveforms or {}).items()}
    return dataset.hits.assign(peak=dataset.hits["hit_id"].map(peaks)).drop(columns="hit_id")


def assert_as_whole(kind, files, steps, held=12):
    """The latest `held` hits wait, as for their waveforms. Gives the last read."""
    request, tail = Request("test", tuple(files), ReadSettings()), kind.tail()
    done, hits, curves = shared.Done({}, {}, {}), [], []
    for step in steps:
        step()
        read = tail.read(request)
        new = with_peaks(read)[read.hits["record"] > read.hits["channel"].map(done.records).fillna(-1)]
        hits.append(new := new if step is steps[-1] else new[:-held])
        done.records.update(new.groupby("channel")["record"].max())
        if read.parametrics is not None:
            curves.append(own := read.parametrics[read.parametrics["section"] != shared.EXTREMES])
            done.curves_s.update(own.groupby("section")["time_s"].max())
        tail.forget(done)
        tail.forget(done)
    whole = kind.read(request)
    pd.testing.assert_frame_equal(pd.concat(hits, ignore_index=True), with_peaks(whole), check_like=True)
    if whole.parametrics is not None:
        pd.testing.assert_frame_equal(pd.concat(curves).drop_duplicates(ignore_index=True), whole.parametrics)
    assert (read.warnings, read.sources) == (whole.warnings, whole.sources)
    assert len(read.hits) < len(whole.hits) / 2
    return read


def in_rows(whole, part, lasts, lag=0):
    def step(last):
        for suffix, behind in ((".pridb", 0), (".tradb", lag)):
            if whole.with_suffix(suffix).exists():
                copy_rows(whole.with_suffix(suffix), part.with_suffix(suffix), last - behind)

    return [lambda last=last: step(last) for last in lasts]


@pytest.mark.parametrize("lag", [-9, 4])
def test_a_vallen_pair_of_two_sections_with_a_load(tmp_path, lag):
    load = [(at / 4, np.sin(at)) for at in range(90)]
    whole = write_vallen(tmp_path / "whole.pridb", HITS[:40], HITS[40:], load=load)
    files = tmp_path / "test.pridb", tmp_path / "test.tradb"
    read = assert_as_whole(pair.FORMAT, files, in_rows(whole, files[0], range(20, 200, 17), lag))
    assert read.parametrics["pa0_v"].max() == pytest.approx(max(volts for _, volts in load))


def test_a_mistras_file_cut_anywhere_with_a_wrong_gain_and_a_stray_waveform(tmp_path):
    whole = write_dta(tmp_path / "whole", HITS[:9], load=[(at / 4, at / 10) for at in range(90)], true_gain_db=20)
    stray = dta_hit(Hit(3.1, 1, HITS[1].volts))[:1036]
    path, later = tmp_path / "test.DTA", b"".join(dta_hit(hit, gain_db=20) for hit in HITS[9:])
    steps = growing(path, later, 12)
    path.write_bytes(whole.read_bytes() + stray)
    read = assert_as_whole(dta.FORMAT, [path], steps)
    assert ["without a hit" in each for each in read.warnings] == [True, False]
    assert len(read.parametrics) < 20


def test_real_files(tmp_path, real_data):
    content, path = (real_data / "mistras" / "210527-CH1-15.DTA").read_bytes(), tmp_path / "test.DTA"
    request, tail = Request("test", (path,), ReadSettings()), dta.FORMAT.tail()
    for end in (500_000, 600_001, len(content)):
        path.write_bytes(content[:end])
        read = tail.read(request)
    pd.testing.assert_frame_equal(with_peaks(read), with_peaks(dta.FORMAT.read(request)))
    files = tmp_path / "test.pridb", tmp_path / "test.tradb"
    steps = in_rows(real_data / "pla-tensile" / "P0_90_2.pridb", files[0], [*range(100, 1200, 100), 10**6], lag=-50)
    assert_as_whole(pair.FORMAT, files, steps)


def test_a_vallen_stream_with_a_gap_keeps_its_places(tmp_path):
    pieces = np.random.default_rng(0).normal(0, 1e-3, (40, 1000))
    records = [Hit((at + (at > 24)) * 1000 / RATE_HZ, 1, piece, pretrigger=0) for at, piece in enumerate(pieces)]
    whole, files = write_vallen(tmp_path / "whole.pridb", records), (tmp_path / "test.pridb", tmp_path / "test.tradb")
    finished = pair.FORMAT.read(Request("test", (whole, whole.with_suffix(".tradb")), ReadSettings()))
    tail, needed = pair.FORMAT.tail(), 0
    for step in in_rows(whole, files[0], range(6, 48, 6)):
        step()
        read = tail.read(Request("test", files, ReadSettings()))
        for own in read.recordings:
            [other] = [each for each in finished.recordings if each.first_sample == own.first_sample]
            span = needed - own.first_sample, own.n_samples
            assert own.start_s == other.start_s
            assert np.array_equal(own.read(1, *span), other.read(1, *span))
        tail.forget(shared.Done({}, {1: (needed := own.first_sample + own.n_samples - 2500)}, {}))
    assert [len(each.store.addresses) for each in read.recordings] == [7]
    assert read.sources[0].details == finished.sources[0].details


def test_a_tdms_file_cut_anywhere_whose_clock_jumps(tmp_path):
    pieces, path = np.random.default_rng(0).normal(size=(20, 2, 9000)).astype("f4"), tmp_path / "test.tdms"
    with TdmsWriter(tmp_path / "whole") as writer:
        for at, both in enumerate(pieces):
            timing = {0: {"wf_increment": 1e-6, "wf_start_offset": 0.0}, 11: {"wf_start_offset": 5.0}}.get(at, {})
            writer.write_segment([ChannelObject("g", f"c{n}", each, timing) for n, each in enumerate(both)])
    tail = tdms.FORMAT.tail()

    def described(dataset):
        return [(each.start_s, each.read(each.channels[0]).tobytes()) for each in dataset.recordings]

    for step in growing(path, (tmp_path / "whole").read_bytes(), 30):
        step()
        shutil.copyfile(path, copy := tmp_path / "copy.tdms")
        grown = tail.read(Request("test", (path,), ReadSettings()))
        assert described(grown) == described(tdms.FORMAT.read(Request("test", (copy,), ReadSettings())))
    assert described(grown)[-1] == (5, pieces[11:, 1].tobytes())


@pytest.mark.parametrize("later", [HITS[:5], HITS[1:]])
@pytest.mark.parametrize(("kind", "write", "name"), [(pair, write_vallen, "a.pridb"), (dta, write_dta, "a.DTA")])
def test_a_file_that_was_shortened_or_written_anew_is_noticed(tmp_path, kind, write, name, later):
    path, tail = tmp_path / name, kind.FORMAT.tail()
    tail.read(request := Request("a", (write(path, HITS[:10]),), ReadSettings()))
    for each in tmp_path.iterdir():
        each.unlink()
    write(path, later)
    with pytest.raises(InputError, match="written anew"):
        tail.read(request)
