"""What was done about the path from the source to the sensors."""

from collections.abc import Iterator

from tincry import plot
from tincry.core.words import counted, listed, noted, percent
from tincry.plot.figures.path import removed_bands
from tincry.report.blocks import Block, Plot
from tincry.series.view import View

_LEFT_IN = {
    "one place": "The sources{} were taken to lie at one place, as no delays between the sensors say otherwise.",
    "unshared": "Too few events were joined from several sensors to compare them, which would show the path.",
    "off": "The sensors were not compared to find the path, as path.remove is off.",
}


def path(view: View) -> Iterator[Block]:
    if not (entry := view.clustering.get("path")):
        return
    if entry["sensors"] == "compared":
        yield (
            "Distance, echoes and the sensor change a signal on its way. Whatever the sensors of one event disagree on "
            f"was taken as path, and damped: {percent(entry['removed_share'])} of the features' variance. "
            "What all the sensors' paths share stays in."
        )
    else:
        yield _LEFT_IN[entry["sensors"]].format(" of each group" if entry["by"] else "")
    if entry["by"]:
        yield (
            f"The {counted(entry['groups'], 'group')} of {listed(entry['by'])} were each parted at their own gaps. "
            "The parts were matched across the groups by likeness, and moved onto each other."
        )
    if len(removed_bands(view)):
        yield Plot(plot.path_removed, "Each sensor's usual departure from the others, and how much of each band went.")
    if len(places := view.detail("path_places")):
        caption = (
            f"{len(places):,} events along the specimen. On the left, in greys, the same method splits them with the "
            "path left in. Clusters that lie side by side there, and not on the right, were made by the path."
        )
        yield Plot(plot.path_places, noted(caption, {"With it taken out, no kinds are left.": view.is_one_population}))
