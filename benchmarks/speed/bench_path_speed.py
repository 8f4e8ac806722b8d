"""What taking the path out adds to `analyze`."""

from harness import REAL_DATA, race

import tincry
from tincry.simulate import simulate, write_simulation


def main(scratch):
    simulated = [write_simulation(simulate(name), scratch / name) for name in ("demo", "coupon")]
    for path in [*simulated, REAL_DATA / "pla-tensile"]:

        def analysed(remove, path=path):
            return tincry.analyze(path, out=scratch / "run", settings={"path.remove": remove})

        race(path.stem, lambda: analysed(True), lambda: analysed(False), "with the path left in", 0.83, rounds=2)
