"""The entries `location` and `attenuation` of `summary.json`."""

from typing import NotRequired, TypedDict


class WallEntry(TypedDict, total=False):
    """The rows of `axes` are the wall's own directions. A cylinder lies along the last, on which `ends_m` count."""

    origin_m: list[float]
    axes: list[list[float]]
    radius_m: float
    ends_m: list[float]
    cap_depth_m: float


class CalibratedSensor(TypedDict):
    """It stands at `place_m` plus `shift_m`. If it was swapped, the sensor file gave that place to `place_of`."""

    channel: int
    place_m: list[float]
    shift_m: list[float]
    delay_s: float
    gain_db: NotRequired[float]
    gain_error_db: NotRequired[float]
    place_of: NotRequired[int]
    is_weak: NotRequired[bool]


class TrialEntry(TypedDict):
    """How a model places the breaks of positions that were left out."""

    model: str
    placed: int
    median_miss_m: float
    miss_90_m: float


class DriftEntry(TypedDict):
    """By how much a calibration's times may be off about each of some places."""

    positions_m: list[list[float]]
    errors_s: list[float]


class DelayMapEntry(TypedDict):
    positions_m: list[list[float]]
    weights_s: list[list[float]]
    length_m: float
    noise: float
    variances: list[float]


class CalibrationEntry(TypedDict, total=False):
    format_version: int
    # The run that it was taken from, if it was not made in this one.
    run: str
    model: str
    # Whether the user set the model.
    is_set: bool
    arrival: str
    positions: int
    breaks: int
    trials: list[TrialEntry]
    shape: dict[str, list[float]]
    metric: list[list[float]]
    lobes: list[float]
    least_error_s: float
    sensors: list[CalibratedSensor]
    map: DelayMapEntry
    drift: DriftEntry
    spreading: float
    loss_db_per_m: float
    loss_error_db_per_m: float


class MisfitEntry(TypedDict, total=False):
    cause: str
    events: int
    least_hits: int
    fitting: float
    by_chance: float
    fitting_then: float
    speed_m_per_s: float
    channels: list[int]
    weak_error_s: float
    strong_error_s: float
    needed_db: float


class BasisEntry(TypedDict):
    """What places one event again as its run did: the exact speed, and what all events showed of the timing."""

    metric: list[list[float]]
    lobes: list[float]
    sifting_error_s: float
    slowing: float
    pick_error_s: float
    silent_channels: list[int]


class LocationEntry(TypedDict, total=False):
    kind: str
    wall: WallEntry
    events: dict[str, int]
    speeds_m_per_s: list[float]
    speed_from: str
    arrival: str
    timing_error_s: float
    misfit_sources: list[str]
    calibration: CalibrationEntry
    misfit: MisfitEntry
    slow_speed_m_per_s: float
    slow_hits: int
    stray_hits: int
    doubtful_channels: list[int]
    untangled_events: int
    rough_events: int
    rough_error_m: float
    families: int
    family_events: int
    basis: BasisEntry
    corrected_events: int
    set_onsets: int
    left_out_hits: int
    learned: bool
    zone_accuracy: float
    known: int
    known_placed: int
    median_miss_m: float
    miss_90_m: float
    within_error: float
    layouts: list["LayoutEntry"]


class LayoutEntry(TypedDict):
    sources: list[str]
    location: LocationEntry


class AttenuationEntry(TypedDict, total=False):
    spreading: float
    reference_m: float
    events: int
    loss_db_per_m: float
    loss_error_db_per_m: float
    complete_db: float
    from_calibration: bool
    no_loss: str
