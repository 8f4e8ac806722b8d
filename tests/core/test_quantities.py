"""No column of a run is shown by its raw name, but those of the user."""

import numpy as np
import pytest
from cyclic import fatigue_hits
from made_runs import compared, predicted, trained
from signals import burst, two_tones

import tincry
from tincry.core.columns import FURTHER_PLACE_COLUMNS, PLACE_COLUMNS, SOURCE_LEVELS
from tincry.core.quantities import is_declared, quantity
from tincry.readers.aewin.events import PLACES
from tincry.readers.mistras.setup import FEATURES as MISTRAS_FEATURES
from tincry.readers.tables.hit_headings import EXTRAS, FEATURES, KEYS, STRESS
from tincry.store.run import LEADING_COLUMNS


def undeclared(columns):
    return {name for name in columns if not is_declared(name)}


@pytest.mark.parametrize(
    ("column", "label"),
    [
        ("duration_s_recomputed", "Duration, recomputed (µs)"),
        ("ra_value_s_per_v_recomputed", "RA, recomputed (ms/V)"),
        ("onset_s_stored", "Onset in the record, stored (µs)"),
        ("x_m_input", "x, in the input (mm)"),
        ("pa0_v", "Parametric input 0 (V)"),
        ("asl_db", "Average signal level (dB)"),
        ("LUCY (cm)", "LUCY (cm)"),
        ("heat_input", "Heat input"),
    ],
)
def test_labels(column, label):
    assert quantity(column).label == label


def test_all_that_readers_and_steps_can_write():
    read = [each.name for each in (*KEYS, *FEATURES, *EXTRAS, STRESS)]
    read += [each[0] for each in MISTRAS_FEATURES.values() if each[0]]
    assert not undeclared([*read, *PLACES, *PLACE_COLUMNS, *FURTHER_PLACE_COLUMNS, *SOURCE_LEVELS, *LEADING_COLUMNS])


def test_every_kind_of_run():
    stream = {"signal": np.tile(burst(2e5), 8) + np.random.default_rng(0).normal(0, 1e-6, 8192), "rate_hz": 2e6}
    stored = two_tones() | {"amplitude_db": np.full(60, 50.0), "cluster": np.arange(60)}
    cycled = tincry.find_hits(fatigue_hits(50, 1, 2000).assign(phase="a"), settings={"indices.cycle_hz": 1})
    tables = [
        tincry.analyze(stored, clusters=2).hits,
        tincry.find_hits(stored, settings={"detect.stored_hits": True}, threshold_db=45).table,
        tincry.find_hits(stream, settings={"segment.length_s": 5e-4}).table,
        tincry.find_indices(cycled).hits.table,
        *(each.hits for each in (compared(), trained(), predicted())),
    ]
    columns = {name for table in tables for name in table}
    assert {"amplitude_db_recomputed", "amplitude_db_stored", "cluster_input", "phase_found", "fold"} <= columns
    assert undeclared(columns) == {"kind", "true_cycle", "true_position"}


def test_all_real_recordings(real_data):
    options = {"concrete-beam": {"settings": {"read.columns.TIME": "time (s)", "read.columns.LOAD_PAC": "load (N)"}}}
    folders = [each for each in real_data.iterdir() if each.is_dir() and each.name != "lamb-reference"]
    tables = [tincry.find_hits(each, **options.get(each.name, {})).table for each in folders]
    plate = real_data / "plate-location"
    placing = {"sensors": plate / "sensors-8.csv", "positions": plate / "positions.csv"}
    tables.append(tincry.locate_events(tincry.find_hits(plate / "PLBS8_QI090_ST3.pridb", **placing)).hits.table)
    columns = {name for table in tables for name in table}
    of_their_authors = {"angle", "depth", "picked_s", "load level", "RMS", "DSET", "LUCY (cm)", "DT1X (µs)"}
    assert undeclared(columns) <= of_their_authors
