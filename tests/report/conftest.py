import pytest
from signals import two_tones

import tincry

HOSTILE = "_$x^$ <script>alert(1)</script> 試験"


@pytest.fixture(scope="package")
def written(tmp_path_factory):
    """The folder of a whole report, with markup in every text that a user controls."""
    hits = tincry.find_hits(two_tones()).with_columns(source=HOSTILE).warned(f"{HOSTILE} was cut short.")
    run = tincry.analyze(hits, settings={"naming.names": {1: HOSTILE}})
    run.summary["sources"][0]["name"] = HOSTILE
    return run.save(tmp_path_factory.mktemp("report") / "run").folder
