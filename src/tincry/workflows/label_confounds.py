"""What else than the signals predicts a classifier's labels."""

import pandas as pd

from tincry.evidence.confounds import confound_scores
from tincry.features import hit_columns
from tincry.readers.reading import KEY_COLUMNS
from tincry.readers.tables import FLAGS, MEASUREMENTS
from tincry.workflows.loads import INPUT
from tincry.workflows.study import Study

_ALWAYS = ("channel", "source", "time_s", "amplitude_db")
_INSTRUMENTS = ("time_s", "event_id", "threshold_db", "load_n", "displacement_m", "strain", "label", "label_origin")
_MOST_COLUMNS = 50


def label_confounds(study: Study, hit_ids: pd.Index, staged: bool) -> pd.DataFrame:
    """`confound_scores` of the usual causes and of the user's own columns."""
    own = _users_columns(study)
    hits = study.hits.loc[hit_ids, study.hits.columns.intersection([*_ALWAYS, *own, "label"])]
    if staged:
        # Whatever is measured through a test goes with its stages.
        own = [name for name in own if not pd.api.types.is_numeric_dtype(hits[name])]
    columns, files = list(dict.fromkeys([*_ALWAYS, *own])), hits.groupby("source", observed=True)
    if files["label"].nunique().max() > 1:
        return confound_scores(hits, hits["label"].to_numpy(), columns)
    # Where each file has one label the file predicts it by design, and what describes a whole file counts once.
    whole = [name for name in own if files[name].nunique().max() <= 1]
    firsts = files[[*whole, "label"]].first()
    by_hit = confound_scores(
        hits, hits["label"].to_numpy(), [each for each in columns if each not in ("source", *whole)]
    )
    by_file = confound_scores(firsts, firsts["label"].to_numpy(), whole)
    return pd.concat([by_hit, by_file], ignore_index=True) if len(by_file) else by_hit


def _users_columns(study: Study) -> list[str]:
    known = {*KEY_COLUMNS, *MEASUREMENTS, *FLAGS, *_INSTRUMENTS, *hit_columns(study.recipe.measure)}
    known |= {study.label_column or "label", *study.recipe.features.columns}
    specimens = [name for name in study.details.get("specimens", []) if name != "source"]
    names = [
        *study.dataset.hits,
        *(f"specimen_{name}" if f"specimen_{name}" in study.hits else name for name in specimens),
    ]
    own = [name for name in names if name in study.hits and name not in known and not INPUT.fullmatch(str(name))]
    return own[:_MOST_COLUMNS]
