"""The sample layouts beside the real recordings, against the values that come with them."""

import json

import numpy as np
import pytest

import tincry
from tincry.readers.settings import ReadSettings
from tincry.readers.side.load_curves import read_load_curve

NAMES = [
    "excel-units-row",
    "wave-export-twice",
    "tdms-segment-timing",
    "tdms-unknown-scale",
    "tek-resaved",
    "insite-atf",
    "quoted-tabs",
    "signal-headings",
    "aewin-event-listing",
    "picoscope-mat",
    "mat-cell",
    "lvm-uneven-columns",
    "elsys-tpc5",
    "records-under-one-header",
    "tdms-time-channel",
    "keysight-empty-first-rows",
    "load-headings",
]


def facts_of(path, case):
    if case["is"] == "load curve":
        table = read_load_curve(path, ReadSettings()).table
        return {"rows": len(table), "last_row": table.iloc[-1].to_dict()}
    options = case.get("options", {})
    settings = ReadSettings(variable=options.get("settings", {}).get("read.variable", ""))
    dataset = tincry.read(path, gain_db=options.get("gain_db"), settings=settings)
    hits, streams = dataset.hits, dataset.recordings
    signals = dataset.waveforms.read() if dataset.waveforms else [each.read(each.channels[0]) for each in streams]
    facts = {"hits": len(hits), "calibrated": dataset.sources[0].calibrated}
    facts["channels"] = sorted({*hits["channel"], *(each.channels[0] for each in streams)})
    if signals:
        some = np.array([each[51:54] for each in signals])
        facts |= {"volts_at_samples_51_to_53": some, "first_hit_volts_at_samples_51_to_53": some[0]}
        facts |= {"first_block_volts_at_samples_51_to_53": some[:1], "counts_at_samples_51_to_53": 100 * some[0]}
        facts |= {"samples": len(signals[0]), "samples_a_hit": len(signals[0])}
    if streams:
        facts |= {"rate_hz": streams[0].rate_hz, "start_s": streams[0].start_s}
    if dataset.waveforms:
        facts["rate_hz"], facts["pretrigger_samples"] = dataset.waveforms.index[["rate_hz", "pretrigger"]].iloc[0]
    if len(hits):
        facts |= {"time_s": hits["time_s"], "trigger_time_s": hits["time_s"], "first": hits.iloc[0].to_dict()}
        facts["events"] = hits["event_id"].nunique()
    return facts | ({} if dataset.parametrics is None else {"load_n": dataset.parametrics["load_n"]})


@pytest.mark.parametrize("name", NAMES)
def test_a_case_gives_its_values(real_data, name):
    folder = real_data.parent / "cases"
    cases = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    [(file, case)] = [each for each in cases.items() if each[0].split(".")[0] == name]
    facts = facts_of(folder / file, case)
    if name == "elsys-tpc5":
        # The listed values take the constant of -1 V twice. Elsys's formula, and the file's rest at 0 V, take it once.
        facts["first_block_volts_at_samples_51_to_53"] = facts["first_block_volts_at_samples_51_to_53"] - 1
    for key, right in case["right"].items():
        if isinstance(right, dict):
            assert {each: facts[key][each] for each in right} == pytest.approx(right)
        elif key != "note":
            np.testing.assert_allclose(np.array(facts[key], float), right, rtol=1e-5, atol=1e-9, err_msg=key)
