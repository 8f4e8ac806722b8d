// Simulated tests that lead to results with one click.

import { useEffect } from "preact/hooks";
import { html } from "kit/html.js";
import { Action, Note } from "kit/parts.js";
import { Progress } from "kit/progress.js";
import { ask } from "kit/server.js";
import { go, isAtWork, linkTo, place, study } from "kit/state.js";

// Each has a sketch, in a box of 64 by 48.
const SAMPLES = {
  demo: ["A tensile test", "A composite coupon is pulled until it breaks. Which kinds of damage can be heard?", "M5 42C20 26 36 10 50 7l2 35M14 42v-3m10 3v-5m7 5v-9m6 9v-7m5 7V26m5 16V19"],
  series: ["A series", "Four dry and four wet coupons. At what stress does damage begin in each group?", "M5 42C18 24 34 9 54 6v36M5 42c12-11 23-20 36-22v22M5 42h54"],
  plate: ["A plate with eight sensors", "Cracks grow all over a plate. Where did each one happen?", "M12 4h40v40H12zM17 9h1m13 0h1m14 0h1M17 24h1m28 0h1M17 39h1m13 0h1m14 0h1M25 18l8 8m0-8l-8 8"],
};

async function start(scenario) {
  go("home", { study: await ask("home/sample", { scenario }), run: null, sample: scenario });
}

function Making({ runs }) {
  const step = runs.findIndex((each) => each.state !== "done");
  // The way back then leads to the start page, and not here again.
  useEffect(() => void (step < 0 && location.replace(linkTo("run"))), [step]);
  if (step < 0) return null;
  if (!isAtWork(runs[step])) return html`<${Note} text=${runs[step].message || "It was stopped. Choose the sample again for a new start."} />`;
  return html`<div class="note stack">
    <span>Step ${step + 1} of ${runs.length}: ${step ? "analysing the hits" : "simulating the test"}</span>
    <${Progress} entry=${runs[step]} onCancel=${() => ask("home/cancel_sample", { study: study.value.name })} />
    <small>The results open by themselves. The first time after an installation takes a minute or two more.</small>
  </div>`;
}

export function Samples() {
  const runs = place.value.sample && study.value?.runs;
  const sample = ([scenario, [title, text, sketch]]) => html`
    <${Action} class="sample" disabled=${runs?.some(isAtWork)} work=${() => start(scenario)}>
      <svg viewBox="0 0 64 48" aria-hidden="true"><path d=${sketch} /></svg><span><b>${title}</b><br /><small>${text}</small></span>
    <//>
    ${runs && place.value.sample === scenario && html`<${Making} runs=${runs} />`}`;
  return html`<section class="card stack">
    <div class="row"><h2 class="space">Try a sample</h2><span class="tag">Simulated, not measured</span></div>
    ${Object.entries(SAMPLES).map(sample)}
  </section>`;
}
