"""Writers of the files that labs export, from each format's description."""

import struct

import h5py
import numpy as np
import scipy.io
from hypothesis import strategies as st
from instrument_files import RATE_HZ
from nptdms import ChannelObject, TdmsWriter


def lines(rows, separator="\t", form="{:.9f}"):
    return "".join(separator.join(map(form.format, row)) + "\n" for row in rows)


def timed(signal, start_s=0.0):
    return np.c_[start_s + np.arange(len(signal)) / RATE_HZ, signal]


def scope_text(signal):
    return "Model,MSO\nRecord Length,3072\n\nTime (s),CH1 (V),CH2 (V)\n" + lines(timed(signal), ",")


def write_tdms(path, segments, units=("Volts", "Volts")):
    with path.open("wb") as file, TdmsWriter(file) as writer:
        for segment in segments:
            facts = [{"wf_increment": 1 / RATE_HZ, "unit_string": unit} for unit in units]
            writer.write_segment(
                [ChannelObject("Task", f"ai{at}", segment[:, at].copy(), facts[at]) for at in range(len(units))]
            )


def write_lvm(path, segments, x_columns="One", delta="{:E}", pause_s=0.0):
    text = (
        f"LabVIEW Measurement\t\nWriter_Version\t2\nSeparator\tTab\nX_Columns\t{x_columns}\n***End_of_Header***\t\n\t\n"
    )
    start_s, between = 0.0, "\t\t" if x_columns == "Multi" else "\t"
    for segment in segments:
        facts = {
            "Samples": len(segment),
            "Y_Unit_Label": "Volts",
            "X0": f"{start_s:.16E}",
            "Delta_X": delta.format(1 / RATE_HZ),
        }
        text += "Notes\ta remark\nChannels\t2\t\n" + "".join(
            f"{key}\t{value}{between}{value}\t\n" for key, value in facts.items()
        )
        names = "ai0\tX_Value\tai1" if x_columns == "Multi" else "ai0\tai1"
        rows = lines(timed(segment, start_s)[:, {"No": [1, 2], "One": [0, 1, 2], "Multi": [0, 1, 0, 2]}[x_columns]])
        rows = "".join("\t" * (x_columns == "No") + row for row in rows.splitlines(True))
        text += f"***End_of_Header***\t\nX_Value\t{names}\tComment\n" + rows.replace("\n", "\tlead break\n", 1) + "\t\n"
        start_s += len(segment) / RATE_HZ + pause_s
    path.write_text(text)


def write_mat(path, **arrays):
    with path.open("wb") as file:
        scipy.io.savemat(file, arrays | {"rate_hz": RATE_HZ}, do_compression=True)


def write_mat73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in (arrays | {"rate_hz": RATE_HZ}).items():
            file.create_dataset(name, data=np.atleast_2d(values).T).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def write_hdf5(path, **arrays):
    with h5py.File(path, "w") as file:
        file.attrs["rate_hz"] = RATE_HZ
        file.create_group("test").update(arrays)


def write_picoscope(path, **channels):
    with path.open("wb") as file:
        scipy.io.savemat(file, {"Tstart": 0.0, "Tinterval": 1 / RATE_HZ} | channels, format="4", oned_as="column")


def write_elsys(path, blocks, lead=100, units=("V", "V")):
    """Each block is samples x channels, and is triggered a second after the last. The lowest bit is a marker."""
    scale = {"binToVoltFactor": 0.05 / 2**16, "binToVoltConstant": -0.025, "analogMask": 65534}
    with h5py.File(path, "w") as file:
        for number, unit in enumerate(units, 1):
            channel = file.create_group(f"measurements/00000001/channels/{number:08}")
            size = {"V": 1, "mV": 1e3, "kN": 200}[unit]
            channel.attrs.update(scale | {"name": "A", "physicalUnit": unit, "voltToPhysicalFactor": size})
            for at, samples in enumerate(blocks, 1):
                block = channel.create_group(f"blocks/{at:08}")
                block.attrs.update({"sampleRateHertz": RATE_HZ, "triggerSample": lead, "triggerTimeSeconds": at})
                block["raw"] = (2 * np.rint((samples[:, number - 1] + 0.025) / 0.05 * 2**15) + 1).astype(np.uint16)


def write_wave(path, events, per_volt=2**18):
    """`events` is events x channels x samples."""
    count, channels, samples = events.shape
    header = bytearray(b"Digital Wave Corporation".ljust(200, b"\0"))
    struct.pack_into("<HIII", header, 0x44, len(header), 11 + 2 * channels * samples, count, per_volt)
    struct.pack_into("<dIIH", header, 0x5A, RATE_HZ / 1e6, samples, 256, channels)
    records = [
        struct.pack("<xd", at) + np.rint(each * per_volt).astype("<i2").tobytes() + b"\0\0"
        for at, each in enumerate(events)
    ]
    path.write_bytes(header + b"".join(records))


def wave_text(events):
    count, channels, samples = events.shape
    rows = lines(events.transpose(0, 2, 1).reshape(-1, channels)).replace("\n", "\t\n")
    return f"{RATE_HZ / 1e6:g}\t{count}\t{samples}\t{channels}\n{rows}"


def aewin_waveform(volts, channel=1, hit=1, time_s=1.0, header=True):
    facts = {"SAMPLE INTERVAL (Seconds)": f"  {1 / RATE_HZ:.10f}", "SIGNAL UNITS": "volts", "TIME UNITS": "Seconds"}
    facts |= {"CHANNEL NUMBER": channel, "HIT NUMBER": hit, "TIME OF TEST": f"{time_s:.7f}"}
    top = "".join(f"{key}: {value}\n" for key, value in facts.items()) + "\n"
    return top * header + lines(np.reshape(volts, (len(volts), -1)), ", ")


def resaved(text, separator="\t"):
    """Tab-separated text as people save it: for each way, its bytes."""
    rows = [line.split(separator) for line in text.splitlines()]

    def joined(between, cell="{}", point="."):
        return "".join(between.join(cell.format(each.replace(".", point)) for each in row) + "\n" for row in rows)

    ways = {"commas": joined(","), "semicolons": joined(";", point=","), "padded": joined(";", " {}  ")}
    ways |= {"quoted": joined(",", '"{}"', ","), "titled": "Prüfung 3, Lauf 2\n\n" + text, "unended": text.rstrip()}
    ways |= {
        "crlf": text.replace("\n", "\r\n"),
        "cr": text.replace("\n", "\r"),
        "gaps": text.replace("\n", "\n\n\t\t\n"),
    }
    encoded = {name: ways["titled"].encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")}
    return {name: each.encode() for name, each in ways.items()} | encoded


@st.composite
def damaged(draw, content):
    """Cut anywhere, with a few bytes overwritten, mostly near the top, where the lengths are."""
    broken = bytearray(content)
    places = st.integers(0, min(400, len(content) - 1)) | st.integers(0, len(content) - 1)
    for place in draw(st.lists(places, max_size=4)):
        patch = draw(
            st.sampled_from([b"\xff\xff\xff\x7f", b"\0", b'"', b"\n", b"9e999", b",", b"-"]) | st.binary(max_size=4)
        )
        broken[place : place + len(patch)] = patch
    return bytes(broken[: draw(st.none() | st.integers(0, len(content)))])
