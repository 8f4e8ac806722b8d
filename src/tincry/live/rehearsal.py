"""A simulated test that is written as it goes on, as an instrument and a testing machine would: to try `watch` on."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
from vallenae.io import HitRecord, PriDatabase, TraDatabase, TraRecord

from tincry.core.columns import records
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.options import Options
from tincry.simulate import SCENARIOS, Scenario, simulate
from tincry.simulate.settings import Mechanism, Stage
from tincry.simulate.specimen import REFERENCE_V
from tincry.steps import find_hits
from tincry.store.model import save_model
from tincry.store.spreadsheet import write_csv
from tincry.workflows.train import train

RECORDING, DURATION_S = "simulated.pridb", 90.0
_LOAD, _SENSORS = "load.csv", "sensors.csv"
_STEP_S, _LOAD_LAG_S = 0.2, 1.0
# Of Vallen's stored whole numbers.
_STEP_UV, _STEP_EU, _SAMPLE_MV = 0.1, 0.01, 0.002
_STAGES = {
    "matrix cracking": (Mechanism(rise_time_s=4e-6, flexural_share=0.4), 3, 12e3),
    "delamination": (Mechanism(rise_time_s=9e-6, flexural_share=0.6, places=((0.25, 0.5, 1),)), 4, 19e3),
    "fibre failure": (Mechanism(rise_time_s=1e-6, flexural_share=0.15, places=((0.62, 0.66, 1),)), 8, 22e3),
}


def _scenario(duration_s: float) -> Scenario:
    plate = SCENARIOS["plate"].model_dump()
    stages = {
        name: Stage(events_per_s=rate, mix={name: 1}, load_n=(load_n,)) for name, (_, rate, load_n) in _STAGES.items()
    }
    return Scenario.checked(
        plate
        | {"name": "simulated", "duration_s": duration_s, "stage_ends": (0.35, 0.7, 1), "stages": stages}
        | {"mechanisms": {name: each[0] for name, each in _STAGES.items()}, "burst_s": 512e-6}
        | {"source_x": (0.12, 0.88), "source_y": (0.12, 0.88), "plate": plate["plate"] | {"max_reflections": 1}}
        | {"acquisition": plate["acquisition"] | {"record_samples": 1024, "pretrigger_samples": 256}}
    )


def options_in(folder: Path) -> Options:
    """Those that the test in this folder is watched with."""
    speed = round(SCENARIOS["plate"].plate.extensional_speed_m_s)
    return Options(sensors=folder / _SENSORS, speed_m_per_s=speed, load=folder / _LOAD, load_offset_s=0.0)


class Rehearsal:
    """A plate with eight sensors that is loaded through three stages. Made again in the same `folder`, it goes on."""

    def __init__(self, folder: Path, duration_s: float = DURATION_S) -> None:
        self.path, self.load, self.sensors = (folder / each for each in (RECORDING, _LOAD, _SENSORS))
        self.options = options_in(folder)
        self._model, mark = folder / "stages.tincry", folder / "simulated by tincry.txt"
        if folder.exists() and not mark.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder} holds other files. For a simulated test, name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        mark.write_text("Nothing in this folder was measured.\n", encoding="utf-8")
        self._simulation = simulation = simulate(_scenario(duration_s))
        simulation.tabulate(Jobs(1))
        write_csv(simulation.sensors, self.sensors)
        self._hits = find_hits(simulation.dataset, jobs=1)
        with self._files() as (hits, _):
            self.time_s = float(self._hits.all["time_s"][: hits.rows()].max()) if hits.rows() else 0.0

    def model(self) -> Path:
        """Of the stages, learnt from another, shorter test."""
        if not self._model.exists():
            (other := simulate(_scenario(DURATION_S / 4), seed=1)).tabulate(Jobs(1))
            quick = {"classify.method": "lda", "features.sets": ["spectrum"]}
            model = train(other.dataset, stages=other.stages, settings=quick, jobs=1).model
            assert model, "training gives one"
            save_model(model, self._model)
        return self._model

    @contextmanager
    def _files(self) -> Iterator[tuple[PriDatabase, TraDatabase]]:
        waveforms = TraDatabase(str(self.path.with_suffix(".tradb")), "rwc")
        with waveforms, PriDatabase(str(self.path), "rwc") as hits:
            with hits.connection() as database:
                database.execute("INSERT OR IGNORE INTO ae_params VALUES (1, 1, 1, ?, ?, 1)", (_STEP_UV, _STEP_EU))
            with waveforms.connection() as database:
                database.execute("INSERT OR IGNORE INTO tr_params VALUES (1, 1, 1, ?, ?)", (_STEP_UV, _SAMPLE_MV))
            yield hits, waveforms

    def write_until(self, time_s: float) -> None:
        """The machine's file lags a little."""
        table, acquisition = self._hits.all, self._simulation.scenario.acquisition
        due, threshold_v = int(table["time_s"].searchsorted(time_s, "right")), _volts(acquisition.threshold_db)
        with self._files() as (hits, waveforms):
            for hit in records(table[hits.rows() : due]):
                hits.write_hit(
                    HitRecord(
                        *(hit.time_s, hit.channel, 1, _volts(hit.amplitude_db), hit.duration_s, hit.energy_aj, 0.0),
                        threshold=threshold_v,
                        rise_time=hit.rise_time_s,
                        counts=hit.counts,
                        trai=hit.hit_id + 1,
                    )
                )
            for hit in records(table[waveforms.rows() : due]):
                [volts] = self._hits.all_waveforms.select(pd.Index([hit.hit_id])).read()
                shape = acquisition.pretrigger_samples, threshold_v, round(acquisition.rate_hz), len(volts)
                waveforms.write(TraRecord(hit.time_s, hit.channel, 1, *shape, np.asarray(volts), trai=hit.hit_id + 1))
        curve = self._simulation.load[["time_s", "load_n"]]
        text = curve[curve["time_s"] <= time_s - _LOAD_LAG_S].to_csv(index=False, float_format="%.3f").encode()
        with self.load.open("ab") as file:
            file.write(text[file.tell() :])
        self.time_s = time_s

    @contextmanager
    def running(self) -> Iterator[None]:
        """In real time, for as long as the block lasts."""
        stop, began = Event(), time.monotonic() - self.time_s

        def write() -> None:
            while not stop.wait(_STEP_S) and self.time_s < self._simulation.scenario.duration_s + _LOAD_LAG_S:
                self.write_until(time.monotonic() - began)

        with ThreadPoolExecutor(1) as thread:
            writing = thread.submit(write)
            try:
                yield
            finally:
                stop.set()
            writing.result()


def _volts(level_db: float) -> float:
    return REFERENCE_V * 10 ** (level_db / 20)
