"""The report's sections, in order. Each yields its blocks, and none where the run has no data for it.

In a title, `{noun}` stands for "cluster" or "class".
"""

from collections.abc import Callable, Iterable

from tincry.report.blocks import Block
from tincry.report.sections import (
    activity,
    amplitudes,
    clusters,
    comparison,
    decompositions,
    evidence,
    features,
    indices,
    kernels,
    learning,
    left_out,
    location,
    maps,
    network,
    predictions,
    recordings,
    scores,
    series,
    settings,
    starts,
    typical,
)
from tincry.report.view import View

SECTIONS: list[tuple[str, Callable[[View], Iterable[Block]]]] = [
    ("Comparison", comparison.blocks),
    ("Scores", scores.blocks),
    ("Predictions", predictions.blocks),
    ("What the model learnt", learning.blocks),
    ("The network", network.blocks),
    ("Location", location.blocks),
    ("Activity", activity.blocks),
    ("Amplitudes", amplitudes.blocks),
    ("Clusters", clusters.blocks),
    ("Evidence", evidence.blocks),
    ("Features", features.blocks),
    ("Maps of the hits", maps.blocks),
    ("Kernel search", kernels.blocks),
    ("Typical signals", typical.blocks),
    ("Time and frequency", decompositions.blocks),
    ("When each {noun} starts", starts.blocks),
    ("Specimens compared", series.blocks),
    ("Damage indices", indices.blocks),
    ("What was left out", left_out.blocks),
    ("Recordings", recordings.blocks),
    ("Settings", settings.blocks),
]
