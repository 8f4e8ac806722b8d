import pytest
from made_runs import made_evidence, made_hits, made_judged, made_run

from tincry.report import write_report

HOSTILE = "_$x^$ <script>alert(1)</script> 試験"


@pytest.fixture(scope="package")
def written(tmp_path_factory):
    """The folder of a whole report, with markup in every text that a user controls."""
    hits = made_hits(source=HOSTILE)
    hits.loc[150:, "section"] = 1
    folder = tmp_path_factory.mktemp("report")
    clustering = made_judged(hits, names={"1": HOSTILE})
    write_report(
        made_run(hits, made_evidence(hits), clustering=clustering, warnings=[f"{HOSTILE} was cut short."]), folder
    )
    return folder
