import numpy as np
from PIL import Image

from tincry.plot import drawing
from tincry.plot.files import write_png_and_pdf
from tincry.plot.layout import Page, arrange
from tincry.plot.style import DPI, house_style


def test_a_reports_files_are_those_that_matplotlib_itself_would_write(tmp_path):
    with house_style(3):
        [[left, right]] = drawing.panels(page := Page(), [0.8], 2)
        left.plot([1, 200], [-3, 4])
        drawing.log_scale(left, "x")
        drawing.right_axis(left).set_ylabel("Load (N)")
        drawing.label_rows(right, ["first", "second"])
        right.grid(axis="y")
        # Its ticks have a factor, 1e9, at their end.
        drawing.colour_bar(right, right.imshow([[0, 2e9], [1e9, 3e9]]), "Energy")
        arrange(page)
        write_png_and_pdf(page, tmp_path / "ours")
        page.savefig(tmp_path / "plain.png")
        page.savefig(tmp_path / "plain.pdf", metadata={"CreationDate": None})
    with Image.open(tmp_path / "ours.png") as ours, Image.open(tmp_path / "plain.png") as plain:
        np.testing.assert_array_equal(ours, plain.convert("RGB"))
        assert np.round(ours.info["dpi"]).tolist() == [DPI, DPI]
    assert (tmp_path / "ours.pdf").read_bytes() == (tmp_path / "plain.pdf").read_bytes()
