"""Location: against a loop over SciPy, on each geometry."""

from functools import partial

import numpy as np
from harness import race
from scipy.optimize import least_squares
from structures import SPEED, Ball, HoledPlate, Pipe, Plate, model_of, times_of

import tincry
from tincry.core.columns import XYZ
from tincry.locate.arrivals import Arrivals
from tincry.locate.placing import locate
from tincry.simulate import simulate, write_simulation


def speed_race(name, structure, count, sampled=200, **settings):
    """The peer fits the structure's own formula in its own two coordinates, from the first sensor."""
    random = np.random.default_rng(0)
    sources = structure.sources(count, random)
    times = times_of(structure, sources, random)

    def misfit(place, paths):
        residuals = paths - structure.paths(structure.point(place))[0]
        return residuals - residuals.mean()

    def loop():
        starts = (structure.place(structure.sensors[each.argmin()]) + 0.01 for each in times[:sampled])
        return [least_squares(misfit, start, args=(each * SPEED,)) for start, each in zip(starts, times, strict=False)]

    def ours():
        return locate(Arrivals.of(times), model_of(structure.sensors, **structure.settings | settings))[0]

    race(f"{count:,} simulated events {name}", ours, loop, "least_squares", 30, rounds=2, scale=count / sampled)
    table = ours()
    misses = np.linalg.norm(table[XYZ] - sources, axis=1)
    print(
        f"  {table['x_m'].count() / count:.1%} placed; median {np.nanmedian(misses) * 1e3:.2f} mm, 90% "
        f"{np.nanquantile(misses, 0.9) * 1e3:.2f} mm; {np.mean(misses <= table['error_m']):.1%} within error_m"
    )


def relative_race(scratch):
    path = write_simulation(simulate("plate"), scratch / "plate")
    locating = partial(tincry.locate_events, tincry.find_hits(path), sensors=path.with_name("sensors.csv"))
    relative = partial(locating, settings={"locate.relative": True})
    race("Relative location and attenuation, a simulated plate", relative, locating, "without the first", 0.5, 2)


def main(scratch, count=100_000):
    relative_race(scratch)
    (scratch / "outline.csv").write_text(HoledPlate.outline)
    speed_race("on a plate", Plate(), count)
    speed_race("on a plate with a hole", HoledPlate(), count, outline=str(scratch / "outline.csv"))
    speed_race("on a cylinder", Pipe(), count)
    speed_race("on the wall of a cylinder with caps", Pipe(), count, ends_mm=[-300, 1100], caps="domed")
    speed_race("on a sphere", Ball(), count)
