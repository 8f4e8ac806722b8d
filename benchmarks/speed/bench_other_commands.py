"""The commands that `bench_commands` leaves, with their start, against the first release. It needs git."""

from bench_commands import ROOT, command, released_source
from harness import REAL_DATA, race, result, seconds

import tincry


def main(scratch):
    released, depth = released_source(scratch), REAL_DATA / "source-depth"
    # The release reads only its own models, and today's code reads them too.
    command(released, ["train", depth / "mounting-01.npz", "--label", "depth", "--out", scratch / "model"], scratch)()
    commands = {
        "--help": (["--help"], 1),
        "demo": (["demo"], 1.5),
        "simulate, a plate with eight sensors": (["simulate", "plate"], 1.5),
        "predict, one mounting": (["predict", scratch / "model", depth / "mounting-02.npz"], 1.5),
    }
    for name, (arguments, target) in commands.items():
        ours, theirs = (command(source, arguments, scratch) for source in (ROOT / "src", released))
        race(name, ours, theirs, "the first release", target, rounds=1)
    tincry.analyze(REAL_DATA / "pla-tensile" / "P0_2.pridb", out=scratch / "plotted")
    plotting = command(ROOT / "src", ["plot", scratch / "plotted", "activity", "--out", "figure.pdf"], scratch)
    result("plot, one figure", min(seconds(plotting) for _ in range(2)), 3, "a wait of 3 s", 1)
