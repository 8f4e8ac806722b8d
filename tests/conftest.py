import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    if not REAL_DATA.is_dir():
        pytest.skip("the real recordings are not beside the checkout")
    return REAL_DATA


def pytest_runtest_setup(item):
    if item.get_closest_marker("torch"):
        pytest.importorskip("torch")
