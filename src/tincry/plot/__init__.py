"""Every figure of the report as a function: `tincry.plot.cumulative(run, ax=my_axes)`.

Each takes a run, and Matplotlib axes as `ax`; without them it makes a figure in the report's style. It returns the
axes. A figure of several panels divides the place of `ax` between them. Where the report spreads one over several
figures, `page` picks one, counting from 0. `against` is time, load, stress, strain, share (of the strength) or a
column of the hits.

`save` writes any of them to a file, with the specimens, limits, size and font of your choice.
"""

from typing import TYPE_CHECKING

from tincry.plot.catalogue import available as available
from tincry.plot.export import Saved as Saved
from tincry.plot.export import save as save
from tincry.plot.figures.activity import *  # noqa: F403
from tincry.plot.figures.amplitudes import *  # noqa: F403
from tincry.plot.figures.clustering import *  # noqa: F403
from tincry.plot.figures.comparing import *  # noqa: F403
from tincry.plot.figures.cycles import *  # noqa: F403
from tincry.plot.figures.damage import *  # noqa: F403
from tincry.plot.figures.feature_space import *  # noqa: F403
from tincry.plot.figures.groups import *  # noqa: F403
from tincry.plot.figures.learning import *  # noqa: F403
from tincry.plot.figures.loading import *  # noqa: F403
from tincry.plot.figures.location.calibration import *  # noqa: F403
from tincry.plot.figures.location.diagnosis import *  # noqa: F403
from tincry.plot.figures.location.maps import *  # noqa: F403
from tincry.plot.figures.location.places import *  # noqa: F403
from tincry.plot.figures.location.planning import *  # noqa: F403
from tincry.plot.figures.location.spots import *  # noqa: F403
from tincry.plot.figures.offsets import *  # noqa: F403
from tincry.plot.figures.path import *  # noqa: F403
from tincry.plot.figures.predicting import *  # noqa: F403
from tincry.plot.figures.records import *  # noqa: F403
from tincry.plot.figures.signals import *  # noqa: F403
from tincry.plot.figures.specimens import *  # noqa: F403
from tincry.plot.figures.stages import *  # noqa: F403
from tincry.plot.figures.waves import *  # noqa: F403
from tincry.plot.public import FIGURES

if not TYPE_CHECKING:
    __all__ = sorted(FIGURES)
