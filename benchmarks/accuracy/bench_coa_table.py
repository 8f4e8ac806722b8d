"""The concrete paper's comparison, on data simulated from its Table 4 and on the real sets."""

from concrete_table import simulated_table
from harness import REAL_DATA

import tincry

SETS = {
    "Simulated from Table 4": (lambda: simulated_table(0), "damage"),
    "lead-angle": (lambda: sorted(REAL_DATA.glob("lead-angle/*.npz")), "angle"),
    "source-depth mounting-01": (lambda: REAL_DATA / "source-depth" / "mounting-01.npz", "depth"),
    "source-depth position-01": (lambda: REAL_DATA / "source-depth" / "position-01.npz", "depth"),
}


def main(scratch):
    for name, (inputs, label) in SETS.items():
        tables = [
            tincry.compare(inputs(), label=label, recipe="coa-kernel-kmeans", settings={"compare.pca": [4]}),
            tincry.compare(inputs(), label=label, settings={"compare": {"methods": ["spectral"], "pca": [0]}}),
        ]
        for row in [*tables[0].details["comparison"].to_dict("records"), tables[1].details["comparison"].iloc[0]]:
            cells = [f"{row[score]:.2f} ± {row[f'{score} sd']:.2f}" for score in ("accuracy", "ari", "silhouette")]
            print("|", " | ".join([name, row["candidate"], *cells]), "|")
