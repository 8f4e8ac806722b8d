"""Keeps a run's report in step with the names that its clusters get in the explorer."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from tincry import report
from tincry.core.columns import FROM_CLUSTER
from tincry.core.words import listed
from tincry.store import Run, load_run
from tincry.store.folder import replacing_files, stored_summary
from tincry.store.labels import Labels, labels_path
from tincry.store.names import with_explorer_names


class Renamer:
    def __init__(self, run: Run, folder: Path) -> None:
        self._run, self._folder, self._news = run, folder, ""
        # The steps of naming that the report is known to follow.
        self._followed: tuple[int, ...] | None = None
        self._held: list[str] = []
        # One report at a time, while labelling goes on. Python waits for it when the explorer is stopped.
        self._writer = ThreadPoolExecutor(1)

    def catch_up(self) -> Future[None]:
        return self._writer.submit(self._follow)

    def news(self) -> str:
        """Wait until the report is up to date, and say what was done since the last time, if anything was."""
        self.catch_up().result()
        news, self._news = self._news, ""
        return news

    def _follow(self) -> None:
        steps = Labels(labels_path(self._folder)).step_ids(FROM_CLUSTER)
        if self._held or (steps != self._followed and self._is_behind()):
            self._rewrite()
        self._followed = steps

    def _is_behind(self) -> bool:
        stored = stored_summary(self._folder) or {}
        # A watch writes its own report, of the latest hits alone.
        if "clustering" not in stored or "watch" in stored:
            return False
        wanted = with_explorer_names(self._run, self._folder).get("clustering", {}).get("explorer_names")
        return wanted != stored["clustering"].get("explorer_names")

    def _rewrite(self) -> None:
        # The folder may hold a newer run than the explorer shows.
        run = load_run(self._folder)
        with replacing_files(self._folder, run.summary) as draft:
            report.write_report(run, draft.folder)
        self._held = draft.held
        self._news = "The report, its figures and its tables now have these names."
        if draft.held:
            self._news = f"The old names stay in {listed(draft.held)}. Close the program that has that open."
