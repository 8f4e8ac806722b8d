"""The coyote optimiser's search for a kernel."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tincry.report import drawing
from tincry.report.blocks import Block, Plot, Table
from tincry.report.style import GREY, INK
from tincry.report.view import View
from tincry.report.words import MISSING, listed, number


def blocks(view: View) -> Iterator[Block]:
    if len(steps := view.detail("coa_convergence")):
        caption = "The best fitness that the coyote optimiser (COA) had found after each iteration."
        caption += " Grey lines are single searches, and the dark line is their mean." * (steps["seed"].nunique() > 1)
        yield Plot("coa-convergence", caption, partial(_convergence, steps))
    if len(kernels := view.detail("coa_kernels")):
        rows = [
            [str(row.seed), row.kernel.replace("rbf", "RBF"), _parameters(row), number(row.fitness)]
            for row in kernels.itertuples()
        ]
        tally = Counter(row[1] for row in rows).most_common()
        chosen = listed(f"{name} in {times}" for name, times in tally)
        caption = (
            f"The kernels that {len(rows)} searches chose: {chosen}."
            if len(rows) > 1
            else "The kernel that was chosen."
        )
        yield Table(caption, ["Seed", "Kernel", "Parameters", "Fitness"], rows, 3)


def _parameters(row: Any) -> str:
    if row.kernel == "polynomial":
        return f"degree {number(row.degree)}, offset {number(row.offset)}"
    return f"σ = {number(row.sigma)}" if row.kernel == "rbf" else MISSING


def _convergence(steps: pd.DataFrame, figure: Figure) -> None:
    [[axes]] = drawing.panels(figure, [1.5])
    # A search that stopped early keeps its last fitness.
    curves = steps.pivot_table(index="iteration", columns="seed", values="fitness").ffill()
    axes.plot(curves.index, curves.to_numpy(), color=GREY, lw=0.6)
    axes.plot(curves.index, curves.mean(axis=1), color=INK, marker="o", ms=3, mew=0)
    axes.set(xlabel="Iteration", ylabel="Fitness")
    drawing.whole_numbers(axes.xaxis)
