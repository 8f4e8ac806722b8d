import gc
import os
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Idle threads would spin on the core that the other worker needs. The libraries read these when they load.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
# Both cores are busy already, and further processes would not see what a test has patched.
os.environ["TINCRY_ONE_PROCESS"] = "1"
# With the usual 700, the collector walks the objects of all the libraries again and again.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

REAL_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
WARM_UP = """
import signals, tincry
tincry.train(signals.two_tones(), label="kind")
tincry.analyze(signals.two_tones()["waveforms"].ravel(), rate_hz=2e6)
"""


def pytest_configure(config):
    """Compile once, before the workers start: each would compile the same kernels, and perhaps round differently."""
    if getattr(config.option, "numprocesses", None) and not hasattr(config, "workerinput"):
        subprocess.run([sys.executable, "-c", WARM_UP], check=True, cwd=Path(__file__).parent / "helpers")


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def _simulated_once(request):
    """The simulator keeps few signals, and makes the others anew at each pass over them. Its own tests let it."""
    from tincry.simulate import stores

    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name != "simulate":
            patch.setattr(stores, "_bursts", lru_cache(4096)(stores._bursts))
            patch.setattr(stores, "_block", lru_cache(128)(stores._block))
        yield


@pytest.fixture
def unrendered(monkeypatch):
    """Reports draw and lay out every figure, but make no PNG or PDF of it, which takes most of their time.

    Each kind of report must keep a test that does without this.
    """

    def draw(view, plot, folder):
        plot.draw(view)
        return ""

    monkeypatch.setattr("tincry.report.page._save", draw)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    if not REAL_DATA.is_dir():
        pytest.skip("the real recordings are not beside the checkout")
    return REAL_DATA


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch"):
        pytest.importorskip("torch")
