"""A text file of 1.85e8 samples, against pyarrow's CSV reader alone."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import in_own_process, race

import tincry

SAMPLES, BLOCK = 185_000_000, 1_000_000


def written(scratch):
    path = scratch / "stream.txt"
    if not path.exists():
        volts = np.random.default_rng(0).normal(0, 20, BLOCK).round() * 10 / 32768
        volts[::50_000] = 1
        block = "".join(f"{each:11.8f}\n" for each in volts).encode()
        with path.open("wb") as file:
            file.writelines([block] * (SAMPLES // BLOCK))
    return path


def main(scratch):
    path = written(scratch)

    def ours():
        [recording] = tincry.read(path, rate_hz=5e5).recordings
        assert sum(len(recording.read(1, at, at + 2**21)) for at in range(0, SAMPLES, 2**21)) == SAMPLES

    def peer():
        options = pyarrow.csv.ReadOptions(column_names=["v"], use_threads=False)
        types = pyarrow.csv.ConvertOptions(column_types={"v": pa.float32()})
        assert sum(map(len, pyarrow.csv.open_csv(path, options, convert_options=types))) == SAMPLES

    race("Indexing and reading, one thread", ours, peer, "pyarrow", 0.67, rounds=2)
    seconds, peak = in_own_process(f"import tincry; tincry.analyze({str(path)!r}, rate_hz=5e5)")
    print(f"analyze: {peak:.0f} MB (target under 1,000), {seconds:.0f} s")
