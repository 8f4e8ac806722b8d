"""One hit, and its event."""

from tincry.app.desk import Desk
from tincry.app.explore.answers import explorer_of
from tincry.app.explore.portrait import Record, imfs_of, portrait, record_of, scalogram_of
from tincry.app.questions import AboutRun


class AboutHit(AboutRun):
    row: int


class Scalogram(AboutHit):
    is_fine: bool = False


def hit(desk: Desk, question: AboutHit) -> dict[str, object]:
    explorer = explorer_of(desk, question.run)
    return portrait(explorer.table, explorer.signals, question.row)


def _record(desk: Desk, question: AboutHit) -> Record:
    explorer = explorer_of(desk, question.run)
    return record_of(explorer.table, explorer.signals, question.row)


def scalogram(desk: Desk, question: Scalogram) -> dict[str, object]:
    return {"row": question.row, "image": scalogram_of(_record(desk, question), question.is_fine)}


def imfs(desk: Desk, question: AboutHit) -> dict[str, object]:
    return {"row": question.row, "imfs": imfs_of(_record(desk, question))}


ANSWERS = (hit, scalogram, imfs)
