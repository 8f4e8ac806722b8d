import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tincry.prepare.bands import BandShares
from tincry.prepare.preparation import Preparation


def test_loudness_leaves_the_band_shares_alone_and_empty_bands_go():
    shape, noise = np.array([50, 30, 15, 4, 1, 0, 0, 0]), np.full(8, 0.01)
    powers = np.geomspace(1, 1e6, 50)[:, None] * shape + noise
    shares = BandShares(with_noise=True).fit_transform(np.hstack([powers, np.tile(noise, (50, 1))]))
    assert shares.shape == (50, 5)
    assert np.ptp(shares, axis=0).max() < 1e-3
    assert np.exp(shares[0]) == pytest.approx(shape[:5] / 100, abs=2e-4)


@pytest.mark.parametrize(("scale", "peer"), [("standard", StandardScaler), ("min-max", MinMaxScaler)])
def test_scaling_equals_scikit_learn(scale, peer):
    rows = np.random.default_rng(0).normal(5, [1, 10, 100], (40, 3))
    assert np.allclose(Preparation(log=False, scale=scale).fit_transform(rows), peer().fit_transform(rows))


def test_only_long_tails_are_logged_and_gaps_and_constants_give_no_nan():
    normal = np.random.default_rng(0).normal(size=500)
    table = pd.DataFrame({"energy": np.exp(normal), "level": 60 + normal, "same": 1.0, "absent": np.nan})
    table.loc[3, "level"] = np.nan
    fitted = Preparation().fit(table)
    rows = fitted.transform(table)
    assert fitted.names_ == ["energy", "level"]
    assert np.corrcoef(rows.T, normal)[2, :2].min() > 0.99
