"""The run folder of a watch, drawn from its journal. It runs as a process of its own, so that labels never wait."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from threading import Thread

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tincry.core.columns import tally
from tincry.core.data import Dataset
from tincry.core.drafts import draft_folder
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs
from tincry.core.results import Findings
from tincry.core.summary import LoadEntry
from tincry.hits.events import events_of
from tincry.hits.finding import as_segments
from tincry.hits.table import Hits
from tincry.indices.measuring import measured_indices
from tincry.model.applying import predicted_groups, prediction_findings
from tincry.recipes.commands import WatchSettings
from tincry.recipes.recipe import Recipe
from tincry.report import write_report
from tincry.store.folder import write_facts
from tincry.store.journal import Journal, LoadCursor, LocationFacts, is_watched, open_journal
from tincry.store.recipes import stored_recipe
from tincry.store.run import Run, run_of

_ROWS_IN_A_GROUP = 20_000
_DRAFT = ".draft-"


class _Renewal:
    """Runs a function of this module now and then. `rest_s` gives the pause after a run of so many seconds."""

    def __init__(self, function: str, folder: Path, every_s: float, rest_s: Callable[[float], float]) -> None:
        # -P keeps the working folder off the path.
        code = f"import {__name__} as reporting; reporting.main(reporting.{function})"
        self._command, self._every_s, self._rest_s = [sys.executable, "-P", "-c", code, str(folder)], every_s, rest_s
        self._process: subprocess.Popen[bytes] | None = None
        self._started, self._due = 0.0, 0.0
        self._shown: object = None

    def keep_current(self, version: object) -> None:
        now = time.monotonic()
        if self._process and self._process.poll() is not None:
            self._process, self._due = None, max(self._started + self._every_s, now + self._rest_s(now - self._started))
        if not self._process and now >= self._due and version != self._shown:
            # In a group of its own, it does not hear Ctrl+C.
            flags = sum(getattr(subprocess, name, 0) for name in ("IDLE_PRIORITY_CLASS", "CREATE_NEW_PROCESS_GROUP"))
            self._process = subprocess.Popen(self._command, creationflags=flags, process_group=None if flags else 0)
            self._started, self._shown = now, version

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


class Reporter:
    """A Parquet file cannot be added to. So those of a long test are written apart, and the report does not wait."""

    def __init__(self, folder: Path, settings: WatchSettings) -> None:
        self._report_hits = settings.report_hits
        # A report takes long only while the watch leaves it no core.
        self._report = _Renewal("refresh_report", folder, settings.report_s, lambda took_s: min(3 * took_s, 30))
        self._tables = _Renewal("refresh_tables", folder, settings.report_s, lambda took_s: 19 * took_s)
        for draft in folder.glob(f"{_DRAFT}*"):
            shutil.rmtree(draft, ignore_errors=True)

    def keep_current(self, version: object, hits: int) -> None:
        self._report.keep_current(version)
        if hits > self._report_hits:
            self._tables.keep_current(version)

    def stop(self) -> None:
        self._report.stop()
        self._tables.stop()


def _end_with_the_watch(folder: Path) -> None:
    """A watch that is killed cannot stop its reporter."""
    while is_watched(folder):
        time.sleep(1)
    os._exit(0)


def main(function: Callable[[Path], None]) -> None:
    Thread(target=_end_with_the_watch, args=(Path(sys.argv[1]),), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(19)
    # A watch that was started again clears this one's draft away. A real fault shows when the watch ends.
    with suppress(InputError):
        function(Path(sys.argv[1]))


def refresh_report(folder: Path, with_tables: bool = False) -> None:
    """The tables come with it if it shows all hits, or if there are none yet."""
    with open_journal(folder) as journal, _replacing(folder) as draft:
        with journal.at_one_moment():
            facts, last = journal.facts(), journal.last_chunk()
        recipe, total = stored_recipe(facts["recipe"]), facts.get("totals", {}).get("hits", 0)
        if with_tables or total <= recipe.watch.report_hits or not (folder / "hits.parquet").exists():
            _write_tables(journal, draft, last)
        run = _run(_latest(journal, recipe.watch.report_hits, last), total, journal, recipe)
        with (draft / "alerts.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in journal.alerts())
        write_report(run, draft)
        write_facts(run, draft)


def refresh_tables(folder: Path) -> None:
    with open_journal(folder) as journal, _replacing(folder) as draft:
        _write_tables(journal, draft, journal.last_chunk())


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """A draft, whose files each replace the folder's whole. One that a program holds open stays until next time."""
    with draft_folder(folder, _DRAFT) as draft:
        yield draft
        for path in sorted(
            (each for each in draft.rglob("*") if each.is_file()), key=lambda each: each.name == "summary.json"
        ):
            target = folder / path.relative_to(draft)
            target.parent.mkdir(exist_ok=True)
            with suppress(PermissionError):
                path.replace(target)


def _latest(journal: Journal, most: int, last: int) -> pd.DataFrame:
    chunks = list(journal.chunks(journal.chunk_before(most, last), last))
    if not chunks:
        flags = dict.fromkeys(("saturated", "truncated", "pulser", "selected"), "bool")
        return pd.DataFrame(columns=["hit_id", "source", "left_out", *flags]).astype(flags | {"hit_id": "int64"})
    rows = pa.concat_tables(_groups(chunks, _common(chunks)))
    return journal.with_loads(_frame(rows.slice(max(len(rows) - most, 0))))


def _write_tables(journal: Journal, draft: Path, last: int) -> None:
    """All hits and events up to the chunk `last`, a group of rows at a time."""
    if not last:
        _latest(journal, 0, last).to_parquet(draft / "hits.parquet", index=False)
    schema, writers = _common(journal.chunks(0, last)), {}
    with ExitStack() as stack:
        for group in _groups(journal.chunks(0, last), schema):
            hits = journal.with_loads(_frame(group))
            for name, table in (("hits", hits), ("events", events_of(hits))):
                if table is not None:
                    rows = pa.Table.from_pandas(table, preserve_index=False)
                    if name not in writers:
                        writers[name] = stack.enter_context(
                            pyarrow.parquet.ParquetWriter(draft / f"{name}.parquet", rows.schema)
                        )
                    writers[name].write_table(_like(rows, writers[name].schema))


def _frame(table: pa.Table) -> pd.DataFrame:
    whole = [name for name in ("event_id", "cluster", "second_cluster", "zone") if name in table.column_names]
    return table.to_pandas().astype(dict.fromkeys(whole, "Int64"))


def _common(chunks: Iterable[pa.Table]) -> pa.Schema:
    """A column that is a number in one file and text in another becomes text."""
    fields: dict[str, pa.Field] = {}
    for field in (field for schema in dict.fromkeys(chunk.schema for chunk in chunks) for field in schema):
        try:
            pair = [pa.schema([each]) for each in (fields.get(field.name, field), field)]
            fields[field.name] = pa.unify_schemas(pair, promote_options="permissive")[0]
        except pa.ArrowException:
            fields[field.name] = field.with_type(pa.large_string())
    return pa.schema(fields.values())


def _like(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    if rows.schema == schema:
        return rows
    columns = [rows[each.name] if each.name in rows.column_names else pa.nulls(len(rows)) for each in schema]
    return pa.table(columns, schema.names).cast(schema)


def _groups(chunks: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    group, count = [], 0
    for chunk in chunks:
        group.append(_like(chunk, schema))
        count += len(chunk)
        if count >= _ROWS_IN_A_GROUP:
            yield pa.concat_tables(group).combine_chunks()
            group, count = [], 0
    if group:
        yield pa.concat_tables(group).combine_chunks()


def _run(table: pd.DataFrame, total: int, journal: Journal, recipe: Recipe) -> Run:
    facts = journal.facts()
    hits = Hits(
        table.set_axis(pd.Index(table["hit_id"].to_numpy())),
        Dataset(),
        # A journal holds no table of specimens.
        recipe.changed({"series.group_by": []}),
        Jobs(1),
        tuple(facts.get("warnings", [])),
    )
    if total > len(table):
        hits = hits.warned(f"This report shows the latest {len(table):,} of {total:,} hits. The tables hold them all.")
    if recipe.segment.length_s and "event_count" in table:
        hits = as_segments(hits, len(table))
    sources = [each["about"] for each in journal.cursors().values() if "about" in each]
    found, groups = Findings({"sources": sources, "watch": {"hits": total, "shown": len(table)}}), None
    if len(curves := journal.curves_of(table, is_whole=total == len(table))):
        hits = replace(hits, curves=curves).finding({}, parametrics=curves)
        if load := facts.get("load"):
            hits = _about_the_load(hits, load)
    if (location := facts.get("location")) and "location" in table:
        hits = _about_the_places(hits, location)
    if facts["model"] and total:
        found, groups = (
            found | prediction_findings(hits.all, facts["model"]),
            predicted_groups(hits.all, facts["model"]),
        )
    indices = measured_indices(hits.finding({"unread": facts["faults"]}), groups)
    return run_of("watch", indices.hits, found, indices.findings)


def _about_the_load(hits: Hits, load: LoadCursor) -> Hits:
    settings, source = hits.recipe.load, hits.curves["source"].iloc[0]
    entry = LoadEntry(
        source=source,
        file=settings.file,
        columns=load["understood"],
        offset_s=float(settings.offset_s),
        offset_by="given",
        hits_outside=int((~hits.all["time_s"].between(*hits.curves["time_s"].agg(["min", "max"]))).sum()),
    )
    stresses = [each | {"source": source} for each in load["stress"]]
    return hits.warned(*load["warnings"]).finding({"loads": [entry], "stresses": stresses})


def _about_the_places(hits: Hits, location: LocationFacts) -> Hits:
    events = tally(hits.all.dropna(subset=["event_id", "location"]).drop_duplicates("event_id")["location"])
    tables = {name: pd.DataFrame(columns) for name, columns in location["tables"].items()}
    hits = hits.warned(*location.get("warnings", []))
    return hits.finding({"location": location["entry"] | {"events": events}}, **tables)
