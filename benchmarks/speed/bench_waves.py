"""Lamb curves against a plain scan with SciPy's root finder, and the times for ranging and a laminate."""

import numpy as np
from harness import race, result, seconds, simulated_hits
from plates import ALUMINIUM, carbon, scanned_speeds

from tincry.waves import flexural_lag, lamb, laminate


def main(scratch):
    # Up to here, these six are all the modes that there are, so the scan finds no others.
    hz, modes = np.linspace(47e3, 4.7e6, 100), ["A0", "S0", "A1", "S1", "S1b", "A2", "S2"]
    assert set(lamb(hz, **ALUMINIUM)["mode"]) == set(modes)
    race(
        "Lamb curves, 100 frequencies of 6 modes",
        lambda: lamb(hz, **ALUMINIUM, modes=modes),
        lambda: [scanned_speeds(each, letter, ALUMINIUM) for each in hz for letter in "AS"],
        "a scan with brentq",
        10,
        rounds=15,
    )
    hits, rate_hz = simulated_hits(200), 2e6
    taken = min(seconds(lambda: [flexural_lag(each, rate_hz, 3e5) for each in hits]) for _ in range(2))
    result("The flexural lag of 200 hits", taken, 1, "a wait of 1 s", 1)
    for layup, count in (("[0/±45/90]s", 8), ("[0/±45/90]4s", 32)):
        taken = seconds(lambda layup=layup, count=count: laminate(hz / 10, carbon(0.002 / count), layup))
        result(f"The laminate {layup}, 100 frequencies of 3 modes", taken, 1, "a wait of 1 s", 1)
