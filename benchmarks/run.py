"""python benchmarks/run.py [NAME ... | --speed] [--scratch DIR]: tincry against its peers."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from harness import RACES, wide_table

HERE = Path(__file__).resolve().parent
NAMES = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("*/bench_*.py"))
OF_SPEED = [name for name in NAMES if (HERE / "speed" / f"bench_{name}.py").exists()]
sys.path += [str(each) for each in (HERE / "accuracy", HERE / "speed", HERE.parent / "tests" / "helpers")]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; default: all")
    parser.add_argument("--scratch", type=Path, help="keep the large simulated files here between runs")
    parser.add_argument("--speed", action="store_true", help="all those of speed, and none of accuracy")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.names or (OF_SPEED if arguments.speed else NAMES):
            print(f"# {name}")
            import_module(f"bench_{name}").main(arguments.scratch or Path(temporary))
    if RACES:
        print(f"\n{wide_table()}")
