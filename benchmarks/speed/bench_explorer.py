"""The explorer in headless Chromium, on a million simulated hits with waveforms. It needs the extra `test` too."""

import time

import numpy as np
from browser import browser_page
from harness import in_own_process, seconds, simulated_hits
from served import served

COUNT = 1_000_000


def million_hits(scratch):
    if not (run := scratch / "million" / "run").exists():
        run.parent.mkdir(exist_ok=True)
        random, shapes = np.random.default_rng(0), simulated_hits(700, 512)
        counts = np.empty((COUNT, 512), np.int16)
        for block in np.split(counts, 100):
            block[:] = (shapes[random.integers(700, size=len(block))] * 1e6 + random.normal(0, 8, block.shape)).clip(
                -32767, 32767
            )
        np.savez(
            run.with_name("hits.npz"),
            waveforms=counts,
            rate_hz=2e6,
            full_scale_v=0.032768,
            time_s=np.arange(COUNT) / 100,
        )
        took, peak = in_own_process(
            f"import tincry; tincry.analyze({str(run.with_name('hits.npz'))!r}, out={str(run)!r})"
        )
        print(f"analyze: {took:.0f} s, {peak:.0f} MB")
    return run


def main(scratch):
    run = million_hits(scratch)
    with browser_page(1366, 700) as page:
        start = time.perf_counter()
        with served(run) as address:
            ready = time.perf_counter()
            page.goto(address)
            page.wait_for_selector("#hit[data-row]")
            print(f"Served after {ready - start:.1f} s, and drawn {time.perf_counter() - ready:.1f} s later (target 5)")

            def step():
                page.evaluate(
                    """new Promise(done => {
                        const observer = new MutationObserver(() => requestAnimationFrame(done));
                        observer.observe(hit, {attributeFilter: ["data-row"]});
                        next.click();
                    })"""
                )

            for order in ("time", "confidence"):
                page.select_option("#order", order)
                page.wait_for_timeout(1500)
                took = [seconds(step) for _ in range(30)]
                print(f"A hit opens in {np.median(took):.2f} s, at most {max(took):.2f} s, by {order} (target 0.3)")
            start = time.perf_counter()
            page.locator("#legend button").first.click()
            page.wait_for_selector("#clear:visible")
            print(f"{page.inner_text('#counts')} in {time.perf_counter() - start:.2f} s")
            page.wait_for_timeout(3000)
            page.screenshot(path=scratch / "explorer.png")
