"""Explore in headless Chromium, on simulated hits with waveforms. It needs the extra `test` too."""

import time

import numpy as np
from browser import browser_page
from harness import in_own_process, result, simulated_hits
from served import served

# From the last event of the pointer until the page has been painted with what `is_done` waits for.
TIMER = """is_done => {
    window.took = new Promise(resolve => addEventListener("pointerup", ({ timeStamp }) => {
        const look = () => (is_done() ? setTimeout(() => resolve((performance.now() - timeStamp) / 1e3)) : requestAnimationFrame(look));
        requestAnimationFrame(look);
    }, { once: true, capture: true }));
}"""  # noqa: E501


def run_of(count, scratch):
    if not (run := scratch / f"explore-{count}" / "run").exists():
        run.parent.mkdir(exist_ok=True)
        random, shapes = np.random.default_rng(0), simulated_hits(700, 512)
        samples = np.empty((count, 512), np.int16)
        for block in np.split(samples, 100):
            block[:] = (shapes[random.integers(700, size=len(block))] * 1e6 + random.normal(0, 8, block.shape)).clip(
                -32767, 32767
            )
        np.savez(
            run.with_name("hits.npz"),
            waveforms=samples,
            rate_hz=2e6,
            full_scale_v=0.032768,
            time_s=np.arange(count) / 100,
        )
        took, peak = in_own_process(
            f"import tincry; tincry.analyze({str(run.with_name('hits.npz'))!r}, out={str(run)!r})"
        )
        print(f"analyze: {took:.0f} s, {peak:.0f} MB")
    return run


def timed(page, act, is_done):
    """`is_done` is an expression of JavaScript, in which `$` finds an element."""
    page.evaluate(f"() => {{ const $ = (name) => document.querySelector(name); ({TIMER})(() => {is_done}); }}")
    act()
    return page.evaluate("window.took")


def tell(what, took, target):
    result(f"Explore: {what}", np.median(took), target, f"a wait of {target} s", 1)
    print(f"  at most {max(took):.2f} s")


def open_page(page, address):
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_function("() => document.querySelectorAll('canvas[data-chosen]').length == 4")
    drawn = time.perf_counter() - start
    page.wait_for_selector(".hit-panel[data-row]")
    return drawn, time.perf_counter() - start


def select(page, plot, shares):
    """Drags through these shares of a plot's width and height."""
    box = page.locator(".surface").nth(plot).bounding_box()
    first, *others = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in shares]
    page.mouse.move(*first)
    page.mouse.down()
    for each in others:
        page.mouse.move(*each)
    return selected_by(page, page.mouse.up)


def selected_by(page, act):
    took = timed(page, act, f"$('#counts').textContent != {page.inner_text('#counts')!r}")
    # The first hit of the selection opens meanwhile.
    page.wait_for_timeout(1000)
    return took


def many_hits(page, run):
    with served("view", run) as address:
        drawn, with_a_hit = open_page(page, address)
        tell("The plots drawn", [drawn], 3)
        print(f"A hit after {with_a_hit:.1f} s")
        page.wait_for_timeout(3000)
        tell("A box", [select(page, 0, [(0.2, 0.1), (0.4 + 0.05 * n, 0.8)]) for n in range(8)], 0.2)
        page.select_option("#drag", "lasso")
        turn = np.exp(2j * np.pi * np.arange(30) / 30)
        rings = [0.55 + 0.45j + (0.2 + 0.02 * n) * turn for n in range(8)]
        tell("A lasso", [select(page, 1, zip(each.real, each.imag, strict=True)) for each in rings], 0.2)
        tell("A group", [selected_by(page, page.locator("#legend button").first.click) for _ in range(8)], 0.2)
        for order in ("time", "confidence"):
            page.select_option("#order", order)
            page.wait_for_timeout(1500)
            took = []
            for _ in range(20):
                row = page.get_attribute(".hit-panel", "data-row")
                took.append(timed(page, page.locator("#next").click, f"$('.hit-panel').dataset.row != {row}"))
            tell(f"The next hit by {order}", took, 0.3)
        page.screenshot(path=run.with_name("explore.png"))


def new_k(page, run):
    with served("view", run) as address:
        open_page(page, address)
        # The user looks at the run first, and the features are made meanwhile.
        page.wait_for_timeout(10_000)
        first, more, took = int(page.inner_text("#k")) + 1, page.get_by_label("More clusters"), []
        for k in range(first, first + 6):
            took.append(timed(page, more.click, f"$('#plots canvas').dataset.k == {k}"))
            page.wait_for_timeout(300)
        # The first was made with the features.
        tell("A new k, five times in a row", took[1:], 2)
        start = time.perf_counter()
        page.wait_for_selector("#verdict", timeout=120_000)
        print(f"Its verdict: {time.perf_counter() - start:.1f} s later")


def main(scratch, many=1_000_000, some=10_000):
    runs = run_of(many, scratch), run_of(some, scratch)
    for measure, run in zip((many_hits, new_k), runs, strict=True):
        with browser_page(1366, 768) as page:
            measure(page, run)
