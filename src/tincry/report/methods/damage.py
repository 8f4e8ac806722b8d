"""Location, and the damage indices."""

from collections.abc import Iterator

from tincry.core.location_summary import LocationEntry
from tincry.core.words import counted, listed, number
from tincry.locate.dense_spots import FEWEST_EVENTS, LEAST_CONTRAST
from tincry.report.methods.account import Account, span
from tincry.report.methods.references import Paper
from tincry.report.sentences.calibration import model_name
from tincry.report.sentences.location import SPEED_ORIGINS, WHERE, by_the_user
from tincry.report.sentences.structure import structure_of
from tincry.series.places import Places, layouts_of


def location(run: Account) -> Iterator[str]:
    if not (found := run.summary.get("location")):
        return
    if layouts := found.get("layouts"):
        yield f"Each of {len(layouts)} layouts of the sensors was used by itself."
    yield from dict.fromkeys(sentence for each in layouts_of(run.view) for sentence in _placing(run, each))
    yield from by_the_user(found, "The analyst")
    if len(run.view.detail("dense_spots")):
        yield (
            "Dense spots were found by a binomial scan with Bonferroni's correction, as places with at least "
            f"{FEWEST_EVENTS} events and {LEAST_CONTRAST} times the density of their surroundings."
        )
    if (loss := run.summary.get("attenuation")) and "no_loss" not in loss:
        yield (
            f"Amplitudes at the source were corrected for spreading (exponent {number(loss['spreading'])}) and a loss "
            f"of {number(loss['loss_db_per_m'])} dB/m, fitted to the differences between the sensors."
        )


def _placing(run: Account, places: Places) -> Iterator[str]:
    found = places.found
    if found["kind"] == "zone":
        yield "Each event was assigned to the zone of the sensor that it reached first."
    elif found.get("learned"):
        yield f"Events were located {WHERE[found['kind']]} from the distances that a classifier gave their hits."
    else:
        times = "threshold crossing times"
        if found.get("arrival") == "onset":
            times = f"arrival times, picked by the Akaike information criterion {run.cite(Paper.AIC_ONSET)}"
        elif found.get("arrival") == "mean":
            times = f"arrival times, each the mean of the threshold crossing and the onset {run.cite(Paper.AIC_ONSET)}"
        yield f"Events were located {WHERE[found['kind']]} by least squares on their {times}."
        if structure := structure_of(places):
            yield f"Waves were taken to follow {structure}."
        if speeds := found.get("speeds_m_per_s"):
            origin = "given" if found["speed_from"] == "given" else SPEED_ORIGINS[found["speed_from"]]
            yield f"The wave speed was {span(speeds)} m/s{' by direction' if len(speeds) > 1 else ''} ({origin})."
        yield from _calibration(found)
        yield from _sifting(found)


def _calibration(found: LocationEntry) -> Iterator[str]:
    if not (own := found.get("calibration")):
        return
    text = f"The travel times ({model_name(own['model'], found['speed_from'])}) were calibrated"
    text += f"{' beforehand' * ('run' in own)} on breaks at {counted(own['positions'], 'known position')}"
    if len(own["trials"]) > 1 and not own["is_set"]:
        text += f"; this model was chosen among {len(own['trials'])} by leaving out each position in turn"
    yield f"{text}."


def _sifting(found: LocationEntry) -> Iterator[str]:
    if slow := found.get("slow_hits"):
        speed = number(found["slow_speed_m_per_s"])
        yield f"Hits that had triggered on a slower mode of {speed} m/s ({slow:,}) were left out of the fit."
    if strays := found.get("stray_hits"):
        yield f"Stray hits, which disagreed with the place that the others gave ({strays:,}), were left out of the fit."
    if untangled := found.get("untangled_events"):
        yield f"Events that overlapped with other hits ({untangled:,}) were given the hits that agreed on a place."
    if linked := found.get("family_events"):
        yield f"Events with like waveforms ({linked:,}) were placed against each other by cross-correlation."


def indices(run: Account) -> Iterator[str]:
    totals, settings, found = run.view.detail("index_totals"), run.recipe.indices, []
    constants = run.summary.get("indices", {})

    def has(column: str) -> bool:
        return column in totals and bool(totals[column].count())

    if has("b_value"):
        level = "" if settings.completeness_db == "auto" else f" of {number(settings.completeness_db)} dB"
        found.append(f"the b-value by maximum likelihood {run.cite(Paper.B_VALUE)} above the completeness level{level}")
    if has("ib_value"):
        found.append(f"the improved b-value from μ − {settings.ib_below:g}σ to μ + {settings.ib_above:g}σ")
    if has("historic") or has("historic_ceiling"):
        counts = f"{constants.get('fewest_latest_hits', 1)} to {constants['latest_hits']}"
        latest = f"{constants['latest_share']:.0%} of the events ({counts})"
        found.append(f"the historic index over the latest {latest}")
    if has("severity"):
        found.append(f"the severity as the mean of the {constants['severity_hits']} strongest events")
    if len(run.view.detail("sentry")):
        found.append("the sentry function as the logarithm of mechanical work over AE energy")
    if found:
        yield f"With each event counted once, by its loudest hit, these indices were computed: {listed(found, 8)}."
    if has("tensile_share"):
        yield (
            f"An event was classed as tensile if its average frequency in kHz exceeded {settings.crack_slope:g} times "
            f"its RA value in ms/V plus {settings.crack_intercept_khz:g}, and else as shear."
        )
