"""Lamb curves against a plain scan with SciPy's root finder, and the time for a laminate."""

import numpy as np
from harness import race, seconds
from plates import ALUMINIUM, carbon, scanned_speeds

from tincry.waves import lamb, laminate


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
    for layup, count in (("[0/±45/90]s", 8), ("[0/±45/90]4s", 32)):
        taken = seconds(lambda layup=layup, count=count: laminate(hz / 10, carbon(0.002 / count), layup))
        print(f"{layup}, 100 frequencies of 3 modes: {taken:.2f} s")
