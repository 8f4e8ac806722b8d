"""Simulated tests: written to files, or analysed as the demo."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from tincry.core.data import Dataset, Waveforms
from tincry.core.errors import InputError, suggest
from tincry.core.jobs import Jobs
from tincry.core.settings import overridden, read_toml
from tincry.readers.arrays.layout import ArrayWaveforms, InMemory
from tincry.simulate import SCENARIOS, Scenario, simulate, write_simulation
from tincry.simulate.stores import BLOCK_SAMPLES
from tincry.store import Run
from tincry.store.folder import check_target
from tincry.workflows.analyze import analyze


def demo(out: Path, jobs: Jobs, seed: int = 0) -> Run:
    check_target(out)
    simulation = simulate("demo", seed=seed)
    simulation.tabulate(jobs)
    return analyze(_in_memory(simulation.dataset, jobs), out=out, seed=seed, jobs=jobs)


def _in_memory(dataset: Dataset, jobs: Jobs) -> Dataset:
    """Or each step would simulate the waveforms anew."""
    assert dataset.waveforms
    batches = [(batch,) for _, batch in dataset.waveforms.batches(BLOCK_SAMPLES)]
    records = np.concatenate(list(jobs.map(Waveforms.read, batches, "Simulating waveforms")))
    index = dataset.waveforms.index.assign(address=np.arange(len(records)))
    return replace(dataset, waveforms=Waveforms(index, (ArrayWaveforms(InMemory(records), 1.0, "demo"),)))


def write_scenario(name: str, folder: Path, changes: Mapping[str, object], seed: int, jobs: Jobs) -> Path:
    if name in SCENARIOS:
        values = SCENARIOS[name].model_dump()
    elif Path(name).is_file():
        values = read_toml(Path(name))
    else:
        raise InputError(f"There is no scenario or scenario file {name!r}. {suggest(name, SCENARIOS)}")
    scenario = Scenario.checked(overridden(values, changes), f"Scenario {name}")
    return write_simulation(simulate(scenario, seed=seed), folder, jobs)
