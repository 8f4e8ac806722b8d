"""The findings in plain sentences. Nothing here imports Matplotlib."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from tincry.report.places import location_sentences
from tincry.report.timeline import moments, start_of
from tincry.report.view import View, is_arbitrary, median
from tincry.report.words import Unit, count, listed, number, percent, time_unit

# Past this many, sentences on each cluster read worse than the table does.
_CLUSTERS_IN_WORDS = 5
_MOST_INPUTS = 3
_SET_ASIDE = ("outside the specimen's time span", "heard by a guard")


def opening_sentences(view: View) -> list[str]:
    parts = (
        _why_no_clusters,
        _segments,
        _hits,
        _continuous,
        _floating_noise,
        location_sentences,
        _clusters,
        _sections,
        _loads,
        _clipped_inputs,
        _breaks,
        _energy,
        _relative_amplitudes,
    )
    return [sentence for part in parts for sentence in part(view)]


def subject(view: View) -> str:
    """What was analysed, in a few words."""
    names = [source["name"] for source in view.sources]
    text = count(len(names), "recording") if len(names) > 2 else listed(names) or "the input"
    simulated = names and all(source.get("format") == "simulation" for source in view.sources)
    return f"{text} (simulated)" if simulated else text


def _why_no_clusters(view: View) -> Iterator[str]:
    if view.run.hits.empty:
        yield f"There are no hits in {subject(view)}, so there is nothing to {'label' if view.classes else 'cluster'}."
    elif view.summary.get("not_clustered"):
        yield view.summary["not_clustered"]


def _segments(view: View) -> Iterator[str]:
    if segments := view.summary.get("segments"):
        length = time_unit(segments["length_s"]).show(segments["length_s"])
        yield f"The signal was cut into {count(segments['count'], 'segment')} of {length}; each counts as a hit here."


def _hits(view: View) -> Iterator[str]:
    total = len(view.run.hits)
    if not total:
        return
    channels = view.column("channel")
    channel_count = len(np.unique(channels[~np.isnan(channels)]))
    where = f" on {channel_count} channels" if channel_count > 1 else ""
    waveforms = view.summary.get("counts", {}).get("waveforms", 0)
    how_many = "none" if not waveforms else "each" if waveforms == total else f"{waveforms:,} of them"
    found = f"There {'is' if total == 1 else 'are'} {count(total, 'hit')}{where} in {subject(view)}"
    yield f"{found}, {how_many} with a waveform."
    pulses = int(np.sum(view.column("pulser") == 1))
    removed = total - len(view.rows) - pulses
    reasons = view.summary.get("counts", {}).get("left_out", {})
    how = "removed by your filter" if set(reasons).isdisjoint(_SET_ASIDE) else "set aside"
    aside = [count(pulses, "pulser hit")] if pulses else []
    aside += [f"{count(removed, 'hit')} {how}"] if removed > 0 else []
    if aside:
        left = f"{len(view.rows):,}" if len(view.rows) else "none"
        yield f"Without {listed(aside)}, that leaves {left} from the specimen."


def _continuous(view: View) -> Iterator[str]:
    if names := dict.fromkeys(each["source"] for each in view.summary.get("continuous", [])):
        yield (
            f"The emission of {listed(names)} is continuous, as from running noise, friction or a leak: its hits "
            "only just cross the threshold. They are peaks of one signal, not bursts, and get no damage indices."
        )


def _floating_noise(view: View) -> Iterator[str]:
    for each in view.summary.get("floating_noise", [])[:_MOST_INPUTS]:
        yield (
            f"The threshold of {each['source']} follows its noise, from {each['low_db']:.0f} to {each['high_db']:.0f} "
            "dB. What lifts it gives no hits, be it interference or continuous emission from friction or a leak."
        )


def _sections(view: View) -> Iterator[str]:
    sections = Counter(clock.source for clock in view.clocks if len(clock.rows))
    if restarted := [source for source, starts in sections.items() if starts > 1]:
        yield f"Recording was started again within {listed(restarted, 2)}; each section is shown apart."


def _loads(view: View) -> Iterator[str]:
    loads = view.summary.get("loads", [])
    for how in dict.fromkeys(each["offset_by"] for each in loads):
        offsets = [f"{each['offset_s']:+.2f} s for {each['source']}" for each in loads if each["offset_by"] == how]
        origin = "as you gave it" if how == "given" else f"found by {how}"
        yield f"The load curve's times were shifted by {listed(offsets, 6)}, {origin}."
    if outside := sum(each["hits_outside"] for each in loads):
        yield f"The load is not known for {count(outside, 'hit')} before or after the load curve."


def _clipped_inputs(view: View) -> Iterator[str]:
    sizes = {source["name"]: source.get("hits", 0) for source in view.sources}
    for each in view.summary.get("clipped_inputs", [])[:_MOST_INPUTS]:
        name, hits = each["input"].removesuffix("_v").upper(), each.get("hits", 0)
        limits = listed(Unit("V" * each["input"].endswith("_v"), 1).show(limit) for limit in each["limits"])
        yield (
            f"The input {name} of {each['source']} is clipped at {limits}, so its value, and any load from it, is not "
            f"known for {count(hits, 'hit')} ({percent(hits / max(sizes.get(each['source'], 0), 1))})."
        )
    if more := len(view.summary.get("clipped_inputs", [])[_MOST_INPUTS:]):
        yield f"{more} more inputs are clipped; summary.json lists them."


def _breaks(view: View) -> Iterator[str]:
    if not (breaks := view.summary.get("breaks")):
        return
    if len(view.sources) == len(breaks) == 1:
        load = f" ({number(breaks[0]['load_n'], 4)} N)" * (breaks[0].get("load_n") is not None)
        text = f"The specimen breaks at {number(breaks[0]['time_s'], 5)} s{load}, as {breaks[0]['found_by']} shows."
    else:
        broken = {each["source"] for each in breaks}
        whole = [source["name"] for source in view.sources if source["name"] not in broken]
        text = f"A final break was found in {len(broken)} of {count(len(view.sources), 'recording')}"
        text += f", but not in {listed(whole)}." if whole else "."
    if late := view.uncounted_hits:
        text += f" Shares, starts and indices stop there, without the {count(late, 'hit')} from the break on."
    yield text


def _clusters(view: View) -> Iterator[str]:
    for clustering in view.clusterings:
        yield _grouping(view, clustering)
        shared = " and share a cluster" * (not view.is_one_population)
        if joined := clustering.get("events_joined"):
            yield f"{count(joined, 'event')} reached several sensors; the hits of each were joined{shared}."
        yield from _without_waveforms(view)
        if is_arbitrary(clustering):
            continue
        if clustering is view.clusterings[0] and len(clustering["clusters"]) <= _CLUSTERS_IN_WORDS:
            yield from (_cluster(view, clustering, cluster) for cluster in clustering["clusters"])
        rows = np.concatenate([view.members[cluster] for cluster in clustering["clusters"]])
        if mixed := len(view.known(rows, "second_cluster")):
            yield (
                f"{count(mixed, 'hit')} ({percent(mixed / len(rows))}) {'lies' if mixed == 1 else 'lie'} "
                "between two clusters, perhaps of mixed mechanism; see second_cluster in hits.csv."
            )
        if clustering.get("names") and clustering.get("named_by"):
            yield clustering["named_by"]
    if view.supported and not view.classes:
        yield "Clusters are groups of like signals, not proven damage mechanisms."


def _without_waveforms(view: View) -> Iterator[str]:
    if "no waveform" not in view.summary.get("counts", {}).get("left_out", {}):
        return
    if bare := [each["name"] for each in view.sources if each.get("hits") and not each.get("waveforms")]:
        yield f"The hits of {listed(bare)} have no waveforms, and are left out. To cluster them, analyse them apart."


def _grouping(view: View, clustering: dict[str, Any]) -> str:
    hits = sum(len(view.members[cluster]) for cluster in clustering["clusters"])
    groups = count(len(clustering["clusters"]), "cluster") + (", as you asked," if clustering.get("k_given") else "")
    arbitrary = is_arbitrary(clustering) and len(clustering["clusters"]) > 1
    caveat = " That split is arbitrary: read nothing into its clusters." * arbitrary
    if clustering is not view.clusterings[0]:
        return (
            f"The {hits:,} hits without a waveform were grouped apart, into {groups} by the features "
            f"that the instrument stored; the two sets of clusters do not compare.{caveat}"
        )
    basis = "their waveforms" if clustering["basis"] == "waveforms" else "features from the table of hits"
    lead = f"{'The' if hits == len(view.counted_of(view.rows)) else 'Of these,'} {hits:,} hits{view.before_the_break}"
    if view.is_one_population:
        hint = " To split them all the same, give --clusters." * (
            not clustering.get("k_given") and not clustering.get("applied")
        )
        return f"{lead} are taken as one population, by {basis}{_typically(view, clustering['clusters'][0])}.{hint}"
    verb = "were split" if arbitrary else "were sorted" if clustering.get("applied") else "fall"
    return f"{lead} {verb} into {groups} by {basis}.{caveat}"


def _typically(view: View, cluster: int) -> str:
    rows = view.members[cluster]
    traits: list[str] = []
    for column, name in (
        ("centroid_frequency_hz", "centroid"),
        ("average_frequency_hz", "average frequency"),
    ):
        if not traits and not np.isnan(frequency := median(view.column(column)[rows])):
            traits.append(f"{view.frequency_unit.show(frequency)} ({name})")
    if not np.isnan(amplitude := median(view.column("amplitude_db")[rows])):
        traits.append(f"{amplitude:.0f} dB")
    return f", typically {listed(traits)}" if traits else ""


def _cluster(view: View, clustering: dict[str, Any], cluster: int) -> str:
    rows = view.members[cluster]
    share = len(rows) / max(1, sum(len(view.members[each]) for each in clustering["clusters"]))
    text = f"{view.name(cluster)} has {count(len(rows), 'hit')} ({percent(share)}){_typically(view, cluster)}"
    clocks = [clock for clock in view.clocks if len(clock.rows)]
    if len(clocks) == 1 and clocks[0].timed and (place := start_of(view, clocks[0], cluster)) is not None:
        text += f", and starts at {moments(view, clocks[0], [place])[0]}"
    return text + "."


def _energy(view: View) -> Iterator[str]:
    """Said only of one clock, as energies of different tests do not add up to anything."""
    clocks = [clock for clock in view.clocks if len(clock.rows)]
    if len(clocks) != 1 or not clocks[0].timed or len(clocks[0].rows) < 2:
        return
    clock = clocks[0]
    energy = np.nan_to_num(view.column("energy_aj")[clock.rows]) * view.counted[clock.rows]
    if energy.sum() > 0:
        place = int(energy.argmax())
        share = percent(energy[place] / energy.sum())
        [when] = moments(view, clock, [place])
        at_least = "at least " * bool(view.column("saturated")[clock.rows[place]] == 1)
        yield f"The strongest hit{view.before_the_break} comes at {when} and holds {at_least}{share} of the energy."


def _relative_amplitudes(view: View) -> Iterator[str]:
    if view.relative_sources and len(view.run.hits):
        names = listed(view.relative_sources, 2)
        yield f"The gain of {names} is not known, so amplitudes and energies there are only relative."
