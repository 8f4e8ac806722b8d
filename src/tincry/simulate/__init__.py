"""Acoustic emission with known truth, by plate theory. docs/simulator.md describes the model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tincry.simulate.scenarios import SCENARIOS
from tincry.simulate.settings import Scenario

if TYPE_CHECKING:
    from tincry.simulate.score import DetectionScore, score_detection
    from tincry.simulate.simulation import Simulation, simulate
    from tincry.simulate.write import write_simulation

__all__ = [
    "SCENARIOS",
    "DetectionScore",
    "Scenario",
    "Simulation",
    "score_detection",
    "simulate",
    "write_simulation",
]

# Loaded on first use, so that listing the scenarios needs neither NumPy nor pandas.
_MODULES = {
    "DetectionScore": "score",
    "score_detection": "score",
    "Simulation": "simulation",
    "simulate": "simulation",
    "write_simulation": "write",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
