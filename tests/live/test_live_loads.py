"""The load of a watch, however it comes, against that of the finished files."""

import numpy as np
import pandas as pd
import pytest
from following import assert_same_hits, growing
from instrument_files import some_hits, write_dta, write_vallen

import tincry
from tincry.live import loads
from tincry.live.board import Board
from tincry.live.loads import LoadFile
from tincry.store.journal import open_journal
from tincry.store.recipes import load_recipe

TIMES = np.arange(0, 12, 0.05)
NEWTONS = np.round(1000 + 400 * TIMES + 300 * np.sin(3 * TIMES), 1)
SIZE = {"load.width_mm": 20, "load.thickness_mm": 2}


def machine_file(kind="plain", newtons=NEWTONS):
    """The crosshead begins to move only after a while."""
    rows = list(zip(TIMES, newtons, np.maximum(TIMES - 4, 0), strict=True))
    if kind == "clock":
        lines = [f"23:59:{52 + t:05.2f}" if t < 8 else f"00:00:{t - 8:05.2f}" for t in TIMES]
        return "\n".join(["Time\tLoad (N)", *(f"{a}\t{b:.1f}" for a, b in zip(lines, newtons, strict=True))]).encode(
            "utf-16"
        )
    if kind == "german":
        lines = ["Prüfung 7", "", "Zeit;Kraft;Weg", "s;kN;mm", *(f"{t:.2f};{n / 1e3:.4f};{d:.2f}" for t, n, d in rows)]
        return "".join(f"{line.replace('.', ',')}\r\n" for line in lines).encode("cp1252")
    return "".join(["Time (s),Load (N)\n", *(f"{t:.2f},{n:.1f}\n" for t, n, _ in rows)]).encode()


def read_in_pieces(folder, steps):
    """The curve in the journal after each step. Every second one begins a new watch."""
    recipe, probe = load_recipe().changed({"load.file": str(folder / "load.csv"), "load.offset_s": 0}), pd.DataFrame()
    probe = probe.assign(time_s=TIMES, source="test", section=0)
    with open_journal(folder) as journal:
        file = LoadFile(recipe, journal)
        for number, step in enumerate(steps):
            step()
            file = LoadFile(recipe, journal) if number % 2 else file
            file.look()
            while not (fault := file.advance(final=True)) and file.has_more:
                pass
            yield journal.with_loads(probe), fault


@pytest.mark.parametrize("kind", ["plain", "german", "clock"])
def test_a_file_that_ends_in_half_a_line_never_gives_a_wrong_load(tmp_path, kind):
    for curve, _ in read_in_pieces(tmp_path, growing(tmp_path / "load.csv", machine_file(kind), 12)):
        known = curve.reindex(columns=["load_n"])["load_n"].dropna()
        np.testing.assert_allclose(known, NEWTONS[known.index])
    assert len(known) >= len(TIMES) - 1
    if kind == "german":
        np.testing.assert_allclose(
            curve["displacement_m"][known.index], np.maximum(TIMES - 4, 0)[known.index] / 1e3, atol=1e-12
        )


def test_a_growth_reads_only_the_new_lines_and_a_new_file_replaces_the_old(tmp_path, monkeypatch):
    sizes, read, path = [], loads.read_load_curve, tmp_path / "load.csv"
    monkeypatch.setattr(
        loads, "read_load_curve", lambda part, *more: sizes.append(part.stat().st_size) or read(part, *more)
    )
    monkeypatch.setattr(loads, "_MOST_BYTES", 500)
    steps = [lambda: path.write_bytes(machine_file()), lambda: path.write_bytes(machine_file(newtons=2 * NEWTONS))]
    steps += [lambda: path.write_bytes(path.read_bytes() + b"3.00,5.0\n")]
    (first, _), (second, _), (third, fault) = read_in_pieces(tmp_path, steps)
    assert max(sizes[:-1]) < 900 < len(machine_file()) / 3
    np.testing.assert_allclose(pd.concat([first, second, third])["load_n"][:100], NEWTONS[:100])
    np.testing.assert_allclose(third["load_n"][:-1], 2 * NEWTONS[:-1])
    assert f"{path}, line 242: the time runs backwards" in fault


def test_a_load_file_that_comes_late_and_lags_holds_up_no_alert(tmp_path, follow):
    path, load, seen = tmp_path / "test.DTA", tmp_path / "machine.csv", []
    write_dta(tmp_path / "whole", some_hits(40))
    content, hits = machine_file("german"), growing(path, (tmp_path / "whole").read_bytes(), 3)

    def look_and_write(size):
        seen.append(Board(tmp_path / "live").look())
        load.write_bytes(content[:size])

    # Each step changes a file: on a busy computer, one that does not is a pause that ends the watch.
    steps = [
        *hits[:3],
        lambda: look_and_write(777),
        hits[3],
        lambda: look_and_write(2000),
        lambda: look_and_write(None),
    ]
    options = {"load": load, "load_offset_s": 1.6, "settings": SIZE | {"watch.hit_rate_above": 2}, "jobs": 1}
    run, alerts = follow(path, steps, restarts=(4,), **options)
    assert (seen[0]["alerts"][0]["alert"], seen[0]["load"], len(alerts)) == ("hit_rate", None, 1)
    assert seen[1]["load"]["latest"]["load_n"] == pytest.approx(
        np.interp(seen[1]["load"]["latest"]["time_s"] - 1.6, TIMES, NEWTONS)
    )
    assert_same_hits(run.hits, tincry.find_hits(path, **options).all, ["load_n", "stress_pa", "displacement_m"])
    by_hand = np.interp(run.hits["time_s"] - 1.6, TIMES, NEWTONS, left=np.nan)
    written = pd.read_csv(run.folder / "hits.csv")
    np.testing.assert_allclose([written["load_n"], written["stress_pa"] * 40e-6], [by_hand, by_hand])
    assert run.summary["loads"][0]["hits_outside"] == 3


def test_an_input_that_is_sampled_after_the_hits_were_written(tmp_path, follow):
    path, volts = tmp_path / "test.pridb", list(zip(TIMES, NEWTONS / 1000, strict=True))
    options = {"settings": SIZE | {"load.parametrics.pa0.scale": 1000}, "jobs": 1}

    def write(count):
        write_vallen(tmp_path / "draft.pridb", some_hits(30), load=volts[:count])
        for suffix in (".tradb", ".pridb"):
            (tmp_path / f"draft{suffix}").replace(path.with_suffix(suffix))

    write(40)
    assert follow(path, [], **options)[0].hits["load_n"].count() == 4
    run, _ = follow(path, [lambda: write(90), lambda: write(240)], **options)
    by_hand = np.interp(run.hits["time_s"], TIMES, NEWTONS)
    np.testing.assert_allclose([run.hits["load_n"], run.hits["stress_pa"] * 40e-6], [by_hand, by_hand])
    np.testing.assert_allclose(pd.read_csv(run.folder / "hits.csv")["load_n"], by_hand)


def test_one_curve_is_laid_on_no_two_recordings(tmp_path, follow):
    (data := tmp_path / "data").mkdir()
    (load := data / "load.csv").write_bytes(machine_file())
    write_dta(data / "a.DTA", some_hits(4))
    options = {"load": load, "load_offset_s": 0, "jobs": 1}
    run, alerts = follow(data, [], **options)
    assert (run.hits["load_n"].count(), alerts) == (4, [])
    write_dta(data / "b.DTA", some_hits(4, seed=1))
    run, alerts = follow(data, [], **options)
    assert ("load_n" in run.hits, "one test's curve" in alerts[0]["reason"]) == (False, True)
    assert pd.read_csv(run.folder / "hits.csv")["load_n"].isna().tolist() == [True] * 8


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "Give --load-offset"), ({"load_offset_s": 0, "filter": "load_n > 5"}, "may come later than the hits")],
)
def test_what_a_late_load_cannot_serve_is_refused_at_the_start(tmp_path, options, message):
    with pytest.raises(tincry.InputError, match=message):
        tincry.watch(tmp_path, out=tmp_path / "live", load=tmp_path / "load.csv", **options)
