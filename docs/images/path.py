"""Draws path.png beside it, from the simulated coupon."""

from pathlib import Path

from matplotlib.figure import Figure

import tincry

simulation = tincry.simulate.simulate("coupon", seed=100)
run = tincry.analyze(simulation.dataset)
truth = simulation.truth
hits = run.hits.merge(run.details["projection"], on="hit_id")
hits["x_mm"] = 1e3 * hits["event_id"].map(truth.groupby("event_id")["x_m"].first())

figure = Figure((9, 3.4), layout="constrained")
heard, source = figure.subplots(1, 2, sharex=True)
for mechanism, own in hits.groupby("true_mechanism", observed=True):
    first = own[own["channel"] == 1]
    heard.scatter(first["x_mm"], first["centroid_frequency_hz"] / 1e3, s=6, label=mechanism)
    source.scatter(own["x_mm"], own["pc1"], s=6)
heard.set(title="As the sensor at 70 mm hears them", xlabel="Source's place (mm)", ylabel="Centroid frequency (kHz)")
source.set(title="With the path taken out", xlabel="Source's place (mm)", ylabel="First component")
figure.legend(loc="outside lower center", ncols=4, frameon=False, markerscale=2)
figure.savefig(Path(__file__).with_name("path.png"), dpi=90)
