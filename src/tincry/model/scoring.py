"""A saved model against the known labels of a new test."""

import pandas as pd

from tincry.classify.pipeline import Classifier
from tincry.classify.scores import prediction_scores
from tincry.core.errors import InputError
from tincry.core.results import Findings
from tincry.core.words import listed
from tincry.features.extraction import keys_of
from tincry.hits.table import Hits
from tincry.model.applying import features_for
from tincry.model.model import Model
from tincry.prepare.space import at_most_of_each, event_numbers

_RECOGNISED_HITS = 2000


def scored(hits: Hits, model: Model) -> Findings:
    """`hits` have `label` and `predicted`."""
    both = hits.all.dropna(subset=["label", "predicted"])
    if not both["label"].isin(model.about["classes"]).any():
        raise InputError(f"None of the labels is one of the model's classes: {', '.join(model.about['classes'])}.")
    seen = _trained_on(hits, both["source"], model)
    new = both[~both["source"].isin(seen)]
    own, caveats = new if len(new) else both, []
    if seen:
        effect = "so it is left out of the scores" if len(new) else "so being right there says nothing about a new test"
        caveats.append(f"The model was trained on {listed(seen)}, {effect}.")
    scores, tables = prediction_scores(own, pd.factorize(own["source"])[0], event_numbers(own))
    scores |= {"split": "new data" if len(new) else "training data", "caveats": caveats}
    return Findings({"evaluation": scores | {"description": "The model was applied as it was saved."}}, tables)


def _trained_on(hits: Hits, sources: pd.Series, model: Model) -> list[str]:
    """The recordings that hold hits which a classifier remembers, under whatever name."""
    if not isinstance(model.fitted, Classifier):
        return []
    pipeline, hit_ids = model.fitted.pipeline, at_most_of_each(sources, _RECOGNISED_HITS).index
    with features_for(model, hits, hit_ids) as (_, table):
        rows = pipeline.rows(table, keys_of(hits, hit_ids))
    shares = pd.Series(pipeline.familiarity_.is_reference(rows), hit_ids).groupby(sources).mean()
    if model.settings.features.sets:
        return list(shares.index[shares > 0])
    # Stored features are coarse, so some hits of any test equal one that the model remembers.
    remembered = len(pipeline.familiarity_.references_) / model.about["hits"]
    is_likely = shares.index.isin(model.about["sources"]) | (remembered >= 0.5)
    return list(shares.index[(shares >= remembered / 2) & is_likely])
