"""Hits without a cluster, and hits that are flagged."""

from collections.abc import Iterator

from tincry.report.blocks import Block, Table
from tincry.report.view import View
from tincry.report.words import count, percent, sentence_case

_FLAGS = {
    "saturated": "The signal reached the input's limit. Such hits {saturated}.",
    "truncated": "The stored waveform ends before the hit does. Such hits stay in.",
    "pulser": "A test pulse from the instrument, not the specimen. Such hits are in no figure.",
}


def blocks(view: View) -> Iterator[Block]:
    total, counts = len(view.run.hits), view.summary.get("counts", {})
    if not total:
        return
    reasons = counts.get("left_out", {})
    result = "prediction" if view.classes else "cluster"
    if reasons:
        yield (
            f"Every hit stays in hits.csv, where the column left_out says why it has no {result}. Pulser "
            f"and filtered hits are in no figure; other hits without a {result} are drawn in grey."
        )
        rows = [[sentence_case(reason), f"{hits:,}", percent(hits / total)] for reason, hits in reasons.items()]
        yield Table(f"Hits without a {result}.", ["Reason", "Hits", "Share"], rows)
    if repeats := counts.get("repeats"):
        yield f"{count(repeats, 'hit')} stood in two files. Each counts once, and the copy is not in hits.csv."
    if late := view.uncounted_hits:
        yield (
            f"Shares, starts and indices are without the {count(late, 'hit')} from the break on, which the column "
            "after_break marks. To count them too, add --set cluster.before_break=false."
        )
    if not (reasons or repeats or late):
        yield "No hit was left out."
    saturated = "stay in" if view.classes else "get a cluster but do not shape it"
    rows = [
        [sentence_case(flag), meaning.format(saturated=saturated), f"{counts[flag]:,}", percent(counts[flag] / total)]
        for flag, meaning in _FLAGS.items()
        if counts.get(flag)
    ]
    if rows:
        yield Table("Flagged hits.", ["Flag", "Meaning", "Hits", "Share"], rows, text_columns=2)
