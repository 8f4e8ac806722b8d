"""TDMS and .lvm files whose timing, scales and channels are not the plainest."""

import exports
import numpy as np
import pytest
from instrument_files import RATE_HZ, some_hits
from nptdms import ChannelObject, TdmsWriter

from tincry import InputError, read

BURSTS = np.array([hit.volts for hit in some_hits(6)])
NOON = np.datetime64("2025-03-04T12:00:00", "us")
FAST = {"wf_increment": 1 / RATE_HZ, "unit_string": "Volts"}


def tdms(tmp_path, *segments):
    """Each segment is a list of (name, values, properties). A name may start with its group."""
    with TdmsWriter(tmp_path / "test.tdms") as writer:
        for segment in segments:
            writer.write_segment([ChannelObject(*f"g/{name}".split("/")[-2:], *rest) for name, *rest in segment])
    return read(tmp_path / "test.tdms", gain_db=0)


def at(seconds):
    return {"wf_start_time": NOON + np.timedelta64(round(seconds * 1e6), "us")}


@pytest.mark.parametrize("start", [at, lambda seconds: {"wf_start_offset": float(seconds)}])
def test_each_segment_has_its_own_start_and_rate(tmp_path, start):
    steps = [{}, {}, {"wf_increment": 2e-7}]
    dataset = tdms(
        tmp_path,
        *(
            [(name, BURSTS[2 * n + c], FAST | start(time) | steps[n]) for c, name in enumerate("xy")]
            for n, time in enumerate((0, 0.25, 7))
        ),
    )
    assert dataset.hits[["time_s", "channel"]].to_numpy().tolist() == [[t, c] for t in (0, 0.25, 7) for c in (1, 2)]
    assert dataset.waveforms.index["rate_hz"].sort_index().tolist() == [2e6] * 4 + [5e6] * 2
    np.testing.assert_allclose([dataset.waveforms[hit] for hit in range(6)], BURSTS, rtol=1e-6)


@pytest.mark.parametrize("stamps", [[0, 0, 0, 0], [0, 256, 512, 768], [0, 300, 490, 800]])
def test_segments_that_follow_each_other_are_one_stream(tmp_path, stamps):
    [stream] = tdms(tmp_path, *([("x", BURSTS[n], FAST | at(us * 1e-6))] for n, us in enumerate(stamps))).recordings
    np.testing.assert_allclose(stream.read(1), BURSTS[:4].ravel(), rtol=1e-6)


@pytest.mark.parametrize(
    ("sensor", "load", "start_s"),
    [
        (at(30) | {"wf_start_offset": 0.5}, at(0), 30.5),
        (at(30), at(0) | {"wf_start_offset": 0.0}, 30),
        (at(30), {"wf_start_time": np.datetime64("1904-01-01T00:00:00", "us")}, 0),
    ],
)
def test_a_channel_starts_at_its_date_plus_its_offset_and_a_load_may_be_slow(tmp_path, sensor, load, start_s):
    curve = ("Kraft", np.arange(60.0), {"wf_increment": 1.0, "unit_string": "kN"} | load)
    dataset = tdms(tmp_path, [("x", BURSTS[0], FAST | sensor), curve])
    assert dataset.recordings[0].start_s == start_s
    assert dataset.parametrics[["time_s", "load_n"]].iloc[31].tolist() == [31, 31_000]


@pytest.mark.parametrize("name", ["x (Decimation Level 1)", "Overview/x", "small"])
def test_a_preview_is_no_sensor(tmp_path, name):
    slow = FAST | {"wf_increment": 4 / RATE_HZ}
    dataset = tdms(
        tmp_path,
        [
            ("x", BURSTS[0], FAST),
            (name, BURSTS[0].reshape(-1, 4).mean(axis=1) if name == "small" else BURSTS[0, ::4].copy(), slow),
            ("y", BURSTS[1], slow),
        ],
    )
    assert [(each.channels, each.n_samples) for each in dataset.recordings] == [((1,), 512), ((2,), 512)]


@pytest.mark.parametrize("scale", [{"NI_Number_Of_Scales": 1, "NI_Scale[0]_Scale_Type": "Map"}, {}])
def test_counts_are_not_volts(tmp_path, scale):
    dataset = tdms(tmp_path, [("x", np.arange(500, dtype=np.int16), FAST | scale)])
    assert (dataset.sources[0].calibrated, "counts, not volts" in dataset.warnings[0]) == (False, True)


def test_a_known_scale_is_applied(tmp_path):
    linear = {"Scale_Type": "Linear", "Linear_Slope": 0.5, "Linear_Y_Intercept": 1.0}
    scale = {f"NI_Scale[0]_{key}": value for key, value in linear.items()}
    dataset = tdms(tmp_path, [("x", np.arange(500, dtype=np.int16), FAST | scale)])
    assert (dataset.sources[0].calibrated, dataset.warnings, dataset.recordings[0].read(1)[4]) == (True, (), 3)


@pytest.mark.parametrize(
    "clock",
    [
        ("Time", np.arange(512) * 0.01, {"unit_string": "ms"}),
        ("Zeit [us]", np.arange(512) * 10, {}),
        ("t", (np.arange(512) * 1e-5).astype(np.float32), {}),
        ("Timestamp", NOON + np.arange(512) * np.timedelta64(10, "us"), {}),
    ],
)
def test_a_channel_of_times_gives_the_rate(tmp_path, clock):
    dataset = tdms(tmp_path, [("x", BURSTS[0], {"unit_string": "mV"}), clock, ("y", BURSTS[1], {"wf_increment": 1.0})])
    assert [(each.channels, each.rate_hz) for each in dataset.recordings] == [((1,), 1e5), ((2,), 1e5)]


def test_a_channel_of_times_that_jumps_gives_hits_and_an_uneven_one_nothing(tmp_path):
    times = (np.arange(512) / RATE_HZ + [[1], [2.5]]).ravel()
    assert tdms(tmp_path, [("time_s", times, {}), ("x", BURSTS[:2].ravel(), {})]).hits["time_s"].tolist() == [1, 2.5]
    with pytest.raises(InputError, match="--rate"):
        tdms(tmp_path, [("time_s", np.cumsum(BURSTS[0] ** 2), {}), ("x", BURSTS[0], {})])


def test_two_cards_may_name_their_sensors_alike(tmp_path):
    slow = FAST | {"wf_increment": 2 / RATE_HZ}
    for second in (slow, FAST | at(1e-4)):
        dataset = tdms(
            tmp_path, [("Waveform left/ai0", BURSTS[0], FAST | at(0)), ("Waveform right/ai0", BURSTS[1], second)]
        )
        assert [each.channels for each in dataset.recordings] == [(1,), (2,)]


def test_channels_that_trigger_each_for_itself_share_no_event(tmp_path):
    segments = ([(name, BURSTS[0], FAST | at(time))] for name, time in (("x", 0), ("x", 1), ("y", 0.5)))
    assert "event_id" not in tdms(tmp_path, *segments).hits


def test_a_date_and_an_offset_that_move_alike_count_once(tmp_path):
    starts = [at(n * 256e-6) | {"wf_start_offset": n * 256e-6} for n in range(3)]
    [stream] = tdms(tmp_path, *([("x", BURSTS[0], FAST | each)] for each in starts)).recordings
    assert (stream.start_s, stream.n_samples) == (0, 1536)


def lvm(tmp_path, facts, names, rows):
    top = "LabVIEW Measurement\t\n***End_of_Header***\t\n\t\nChannels\t2\n" + "".join(f"{each}\t\n" for each in facts)
    text = f"{top}***End_of_Header***\t\n{names}\tComment\n" + "".join("\t".join(row) + "\n" for row in rows)
    return [
        read(path)
        for way, content in exports.resaved(text).items()
        if (path := tmp_path / f"{way}.lvm").write_bytes(content)
    ]


def test_lvm_with_a_short_column_before_the_long_ones(tmp_path):
    facts = [
        "Samples\t3\t\t512\t\t512",
        "Y_Unit_Label\tkN\t\tVolts\t\tmV",
        "Delta_X\t0.000100\t\t5.0000E-7\t\t5.0000E-7",
    ]
    rows = [
        [*([f"{at * 1e-4:E}", f"{at + 0.5}"] if at < 3 else ["", ""]), *(f"{each:E}" for each in (t, a, t, b))]
        for at, (t, a, b) in enumerate(exports.timed(BURSTS[:2].T))
    ]
    for dataset in lvm(tmp_path, facts, "X_Value\tF\tX_Value\tleft\tX_Value\tright", rows):
        assert dataset.parametrics[["time_s", "load_n"]].to_numpy().tolist() == [[0, 500], [1e-4, 1500], [2e-4, 2500]]
        np.testing.assert_allclose(dataset.recordings[1].read(2), BURSTS[1] / 1e3, rtol=1e-5)


@pytest.mark.parametrize("delta", ["5.000000E-7", "0.000000"])
def test_lvm_with_several_records_under_one_header(tmp_path, delta):
    records = [exports.timed(BURSTS[2 * n : 2 * n + 2].T, start) for n, start in enumerate((3, 3.5, 60))]
    rows = [[f"{each:.9f}" for each in row] for row in np.vstack(records)]
    facts = ["Samples\t512\t512", "Y_Unit_Label\tVolts\tVolts", f"Delta_X\t{delta}\t{delta}"]
    for dataset in lvm(tmp_path, facts, "X_Value\tleft\tright", rows):
        assert dataset.hits["time_s"].tolist() == [3, 3, 3.5, 3.5, 60, 60]
        assert set(dataset.waveforms.index["rate_hz"]) == {RATE_HZ}
        np.testing.assert_allclose([dataset.waveforms[hit] for hit in range(6)], BURSTS, atol=1e-8)
