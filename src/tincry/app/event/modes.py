"""When each mode of a plate arrives in a hit, and the plate that a study keeps."""

from functools import lru_cache

import numpy as np
import pandas as pd
import tomli_w

from tincry.app.explore.portrait import Record
from tincry.core.settings import read_toml
from tincry.store.study import Study
from tincry.store.whole_files import write_whole
from tincry.waves.curves import lags_s_per_m
from tincry.waves.materials import PLIES, Plate

PLATE_FILE = "plate.toml"
# Higher modes turn sharply with frequency. A laminate has none of them, and each frequency takes it far longer.
_FREQUENCIES, _FREQUENCIES_OF_LAMINATE = 160, 32


def plate_of(study: Study) -> Plate | None:
    return Plate.checked(read_toml(path), str(path)) if (path := study.folder / PLATE_FILE).exists() else None


def keep_plate_of(study: Study, plate: Plate) -> None:
    write_whole(study.folder / PLATE_FILE, tomli_w.dumps(plate.model_dump(exclude_defaults=True)))


@lru_cache(8)
def curves_of(plate: Plate, band_hz: tuple[float, float]) -> pd.DataFrame:
    return plate.curves(np.geomspace(*band_hz, _FREQUENCIES_OF_LAMINATE if plate.material in PLIES else _FREQUENCIES))


def modes_of(record: Record, plate: Plate) -> dict[str, object]:
    """A mode arrives at `start` + distance in mm × `lag`, in the unit of the hit's times."""
    curves = curves_of(plate, record.band_hz)
    curves = curves.assign(khz=curves["frequency_hz"] / 1e3, lag=lags_s_per_m(curves) / 1e3 * record.seconds.per_si)
    first_s = record.hit.get("arrival_s", 0)
    return {
        "start": record.times((first_s if first_s > 0 else record.onset_s) * record.rate_hz),
        "modes": [
            {"name": name, "khz": own["khz"].to_numpy(), "lag": own["lag"].to_numpy()}
            for name, own in curves.groupby("mode")
        ],
    }
