"""What a clusterer learnt besides its clusters, as tables in the run's own names and numbers."""

from typing import Any

import numpy as np
import pandas as pd

from tincry.cluster.methods.gmmseq import GmmSeq
from tincry.cluster.methods.subset_vote import SubsetVote
from tincry.cluster.methods.voting import INDICES, rank_sums
from tincry.core.columns import CLOCK
from tincry.prepare.space import Space

_LEADING_SUBSETS = 5


def learnt_tables(model: Any, space: Space, numbers: np.ndarray) -> dict[str, pd.DataFrame]:
    """`numbers` are those of the model's labels."""
    if isinstance(model, GmmSeq) and len(starts := model.starts()):
        starts["cluster"] = numbers[starts["cluster"]]
        return {"fitted_starts": starts.sort_values([*CLOCK, "cluster"], ignore_index=True)}
    if isinstance(model, SubsetVote):
        names = _column_names(space, model.n_features_in_)
        table = pd.DataFrame(model.scores_, columns=list(INDICES)).assign(rank_sum=rank_sums(model.scores_))
        table.insert(0, "features", [", ".join(names[column] for column in subset) for subset in model.subsets_])
        leading = table.sort_values("rank_sum", kind="stable", ignore_index=True).head(_LEADING_SUBSETS)
        return {"feature_subsets": leading}
    return {}


def _column_names(space: Space, count: int) -> list[str]:
    if space.projection_:
        return [f"pc{number}" for number in range(1, count + 1)]
    if len(names := space.preparation_.names_) == count:
        return names
    return [f"{name} (channel {channel})" for channel in space.joiner_.channels_ for name in names]
