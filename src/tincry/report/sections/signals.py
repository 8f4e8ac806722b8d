"""Each cluster's typical signal and scalogram, and the IMFs and DWT bands of one hit."""

from collections.abc import Iterator

from tincry import plot
from tincry.core.words import noted, number, percent
from tincry.plot.figures.signals import MOST_TYPICAL, SHOWN_DB, typical_pages
from tincry.report.blocks import Block, Plot, Table
from tincry.series.view import View


def typical(view: View) -> Iterator[Block]:
    if (pages := typical_pages(view)) and len(view.clusters) > MOST_TYPICAL:
        yield f"The first {MOST_TYPICAL} of {len(view.clusters)} clusters are shown; details/ holds them all."
    centre, whose = (
        ("the centre of them all", "the") if view.is_one_population else ("each cluster's centre", "the cluster's")
    )
    spectra = f"Right: each band's share of the power, as the median over {whose} hits with the middle half shaded."
    caption = noted(
        f"The hit nearest {centre}, on its own vertical scale.", {spectra: len(view.detail("typical_spectra"))}
    )
    yield from (Plot(plot.typical_signals, caption, page) for page in range(len(pages)))


def decompositions(view: View) -> Iterator[Block]:
    if len(images := view.detail("typical_scalograms")):
        each = "the median of the hits nearest its centre" if images["hits"].max() > 1 else "the hit nearest its centre"
        yield Plot(
            plot.scalograms,
            f"The wavelet scalogram of each cluster: {each}. Yellow is the peak, dark blue {SHOWN_DB} dB below it.",
        )
    if len(imfs := view.detail("imfs")):
        yield Plot(
            plot.imfs, f"The intrinsic mode functions (IMFs) of hit {imfs['hit_id'].iloc[0]}. Grey ones were not used."
        )
        table, unit = view.detail("imf_measures"), view.frequency_unit
        columns = {
            "IMF": table["part"],
            "Used": table["kept"].map({True: "yes", False: "no"}),
            "Share of energy": table["energy_share"].map(percent),
            "Kurtosis": table["kurtosis"].map(number),
            f"Mean frequency ({unit.name})": (table["frequency_hz"] * unit.per_si).map(number),
        }
        yield Table.of("The same IMFs in numbers. Kurtosis is 3 for steady noise, and higher for bursts.", columns, 2)
    if len(bands := view.detail("dwt_bands")):
        yield Plot(
            plot.dwt_bands,
            f"The discrete wavelet bands of hit {bands['hit_id'].iloc[0]}: details (d) and the approximation (a).",
        )
