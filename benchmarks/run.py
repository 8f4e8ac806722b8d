"""python benchmarks/run.py [NAME ...] [--scratch DIR]: tincry against its peers. It needs the extra `bench`."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("*/bench_*.py"))
sys.path += [str(each) for each in (HERE / "accuracy", HERE / "speed", HERE.parent / "tests" / "helpers")]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; default: all")
    parser.add_argument("--scratch", type=Path, help="keep the large simulated files here between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.names or NAMES:
            print(f"# {name}")
            import_module(f"bench_{name}").main(arguments.scratch or Path(temporary))
