from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
from browser import browser_page
from made_runs import made_hits, predicted, three_kinds, trained, unclustered

from tincry.core.jobs import Jobs
from tincry.plot.style import DRAWING
from tincry.report import write_report
from tincry.report.blocks import Plot
from tincry.report.highlights import highlights
from tincry.report.sections import SECTIONS
from tincry.report.widths import LONG_WORD, pieces
from tincry.series.overview import viewed

CUT_OFF_OR_BROKEN = """() => {
  const faults = [...document.querySelectorAll(".table")].filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.innerText.slice(0, 40));
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (texts.nextNode())
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) faults.push(word[0]);
    }
  return faults;
}"""


def test_every_figure_is_a_png_and_a_pdf(written):
    names = [
        "activity",
        "indices",
        "intensity",
        "ra-frequency",
        "scalograms",
        "amplitude-distribution",
        "amplitude-duration",
        "clusters",
    ]
    names += ["typical-signals", "evidence", "profiles"]
    files = {path.name: path.read_bytes()[:4] for path in (written / "figures").iterdir()}
    starts = {"png": b"\x89PNG", "pdf": b"%PDF"}
    assert files == {f"{name}.{kind}": start for name in names for kind, start in starts.items()}


def test_the_page_stands_alone_and_keeps_names_as_text(written):
    with browser_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((written / "report.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 11
        assert page.locator("script").count() == 0
        assert "<script>alert(1)</script> 試験" in page.inner_text("h1")
        assert "</script> 試験 was cut short." in page.inner_text(".warnings")
        assert page.inner_text(".verdict:has(~ .highlights) .badge") == "Verdict: clear"
        assert "Cluster 1 (_$x^$ <script>" in page.inner_text(".verdict")
        assert page.locator(".highlights ~ section table").count() == page.locator("table").count()
        assert page.locator(".highlights figure").count() == 3
        assert "Run again with --set figures=all to add" in page.inner_text("main")
        assert not page.locator("pre").is_visible()
        # A phone, and the text on an A4 page.
        for media, width in (("screen", 390), ("print", 672)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.evaluate(CUT_OFF_OR_BROKEN) == []


def test_the_first_figures_suit_the_run(small_series):
    def first(run):
        view = viewed(run)
        plots = [block for _, build in SECTIONS for block in build(view) if isinstance(block, Plot)]
        return [plot.name for plot in highlights(view, plots)]

    assert first(small_series) == ["groups", "onsets", "overlay"]
    assert first(trained())[0] == "confusion"
    assert first(predicted())[0] == "predictions"
    assert "clusters" in first(three_kinds())


def test_the_users_matplotlib_settings_are_neither_used_nor_changed(tmp_path):
    run = unclustered(made_hits(2))
    with mpl.rc_context({"text.usetex": True, "savefig.dpi": 10}):
        before = mpl.rcParams.copy()
        write_report(run, tmp_path)
        assert dict.items(mpl.rcParams) == dict.items(before)
    width = int.from_bytes((tmp_path / "figures" / "activity.png").read_bytes()[16:20])
    assert width == 1540


def test_only_a_name_that_is_too_long_for_a_phone_is_parted():
    path = "C:\\Users\\a researcher\\the_tests_of_last_March\\beam_2024-03_second_try.DTA"
    assert pieces(path, LONG_WORD)[-1] == "beam_2024-03_second_try.DTA"
    assert "".join(parted := pieces(name := "a_beam_" * 9 + "//", LONG_WORD)) == name
    assert max(map(len, parted)) < LONG_WORD


def test_another_thread_may_draw_between_two_figures_of_a_report(tmp_path):
    def gets_a_turn():
        return DRAWING.acquire(blocking=False) and not DRAWING.release()

    turns = []
    with ThreadPoolExecutor(1) as other:
        jobs = Jobs(1, progress=lambda *_: turns.append(other.submit(gets_a_turn).result()))
        write_report(unclustered(made_hits(40)), tmp_path, jobs)
    assert len(turns) > 2
    assert all(turns)
