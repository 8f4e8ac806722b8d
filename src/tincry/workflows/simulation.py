"""Simulated tests: written to files, or analysed as the demo."""

from collections.abc import Mapping
from pathlib import Path

from tincry.core.errors import InputError, suggest
from tincry.core.jobs import Jobs
from tincry.core.settings import overridden, read_toml
from tincry.simulate import SCENARIOS, Scenario, simulate, write_simulation
from tincry.store import Run
from tincry.store.folder import check_target
from tincry.workflows.analyze import analyze


def demo(out: Path, jobs: Jobs, seed: int = 0) -> Run:
    check_target(out)
    simulation = simulate("demo", seed=seed)
    simulation.tabulate(jobs)
    return analyze(simulation.dataset, out=out, seed=seed, jobs=jobs)


def write_scenario(name: str, folder: Path, changes: Mapping[str, object], seed: int, jobs: Jobs) -> Path:
    if name in SCENARIOS:
        values = SCENARIOS[name].model_dump()
    elif Path(name).is_file():
        values = read_toml(Path(name))
    else:
        raise InputError(f"There is no scenario or scenario file {name!r}. {suggest(name, SCENARIOS)}")
    scenario = Scenario.checked(overridden(values, changes), f"Scenario {name}")
    return write_simulation(simulate(scenario, seed=seed), folder, jobs)
