// Running again with another filter or number of clusters. It makes a new run, which opens when it is done.

import { useEffect, useState } from "preact/hooks";
import { counted, html } from "kit/html.js";
import { Action, Busy, Dialog, Problem, toast, useAnswer } from "kit/parts.js";
import { Progress } from "kit/progress.js";
import { ensureStudy, go, isAtWork, remembered, study, tell } from "kit/state.js";

const awaited = remembered("explore awaited", null);
const awaitedEntry = () => study.value?.runs.find((each) => each.run === awaited.value);
export const isRerunning = () => Boolean(awaitedEntry() && isAtWork(awaitedEntry()));

// `changes` has `k`, `filter` or `onsets`.
export async function rerun(state, changes) {
  await ensureStudy();
  awaited.value = await tell("explore/rerun", { ...state.asked, ...changes });
}

export function Rerunning() {
  const entry = awaitedEntry();
  useEffect(() => {
    if (entry?.state !== "done") return;
    awaited.value = null;
    go("explore", { run: entry.run });
    toast(`This is the new run, ${entry.name}. The earlier one is kept: choose it under “Showing”.`);
  }, [entry?.state]);
  if (!entry || entry.state === "done") return null;
  return html`<div class="card row rerunning">
    <b>Making ${entry.name}</b>
    <div class="space"><${Progress} entry=${entry} /></div>
    ${!isAtWork(entry) && html`<button onClick=${() => (awaited.value = null)}>Close</button>`}
  </div>`;
}

// The filter that this run was made with.
export function RunFilter({ state }) {
  const { filter, removed, not_repeatable: isFixed } = state.about;
  const onChange = ({ target }) => state.filter({ ...state.filters.value, removed: target.checked });
  if (!filter) return null;
  return html`<div class="row run-filter">
    <b>This run’s filter</b>
    <details class="space"><summary><code>${filter}</code></summary></details>
    <label><input type="checkbox" checked=${state.filters.value.removed ?? false} onChange=${onChange} /> Show the ${counted(removed, "hit")} that it removed</label>
    ${!isFixed && html`<${Action} disabled=${isRerunning()} work=${() => rerun(state, { filter: "" })}>Run again without it<//>`}
  </div>`;
}

function Offer({ offer, keep }) {
  return html`<div class="stack">
    <p>The new run ${keep ? "uses only" : "leaves out"} the hits with <b>${offer.words}</b>.
      That leaves <b>${offer.left.toLocaleString("en")}</b> of ${counted(offer.of, "hit")}.</p>
    ${offer.note && html`<div class="note warn">${offer.note}</div>`}
    <div class="command"><code id="filter-text">${offer.filter}</code></div>
    <small>This is its filter, as the recipe keeps it: in seconds, hertz, metres and volts. It also holds for the study’s later runs, until you take it off.</small>
  </div>`;
}

export function FilterDialog({ state, count, onClose }) {
  const [keep, setKeep] = useState(true);
  const k = state.k.value;
  const { answer, problem, isBusy } = useAnswer("explore/as_filter", { ...state.asked, choice: state.choice.value, keep });
  const option = (value, text) => html`<label><input type="radio" name="keep" checked=${keep === value} onChange=${() => setKeep(value)} /> ${text}</label>`;
  const start = () => rerun(state, { filter: answer.filter, k }).then(onClose);
  return html`<${Dialog} title="Run again with a filter" width=${620} onClose=${onClose}>
    <div class="row">${option(true, `Keep only the ${counted(count, "hit")}`)}${option(false, count === 1 ? "Leave it out" : "Leave them out")}</div>
    <div class="offer">${isBusy ? html`<${Busy} what="Working out the filter" />` : problem ? html`<${Problem} text=${problem} />` : html`<${Offer} offer=${answer} keep=${keep} />`}</div>
    <div class="row">
      <span class="soft space">${k && `It will have ${k} clusters, as the preview has. `}This run and your labels are kept.</span>
      <button onClick=${onClose}>Cancel</button>
      <${Action} class="primary" disabled=${isBusy || Boolean(problem)} work=${start}>Run again<//>
    </div>
  <//>`;
}
