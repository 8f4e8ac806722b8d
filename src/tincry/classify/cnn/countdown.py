"""All of a run's trainings as one piece of work, so that the time left is that of the whole."""

from collections.abc import Callable
from dataclasses import dataclass

from tincry.core.jobs import Jobs

# Told of epochs that have been worked, and of epochs that are spared by a checkpoint or an early stop.
EpochCounter = Callable[[float, float], None]


def uncounted(worked: float, spared: float) -> None:
    """For a training that nobody waits for."""


@dataclass
class Countdown:
    """It counts hits times epochs. What is spared comes off the total, as it says nothing of the pace."""

    jobs: Jobs
    total: float
    done: float = 0

    def count(self, hits: int, worked: float, spared: float) -> None:
        self.done, self.total = self.done + hits * worked, self.total - hits * spared
        self.jobs.report("Training the network", round(self.done), round(self.total))
