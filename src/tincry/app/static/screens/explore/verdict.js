// The verdict in the report's own sentences, and beside it the number of clusters, which can be tried at once.

import { useSignal } from "@preact/signals";
import { useEffect, useMemo, useState } from "preact/hooks";
import { html } from "kit/html.js";
import { Action, Await, Dialog, useAnswer } from "kit/parts.js";
import { ask, latest } from "kit/server.js";
import { Worded } from "kit/wording.js";
import { isRerunning, rerun } from "./rerun.js";

const MOST_CLUSTERS = 50;
// The features of more hits take so long, and so much memory, that they are made only on demand.
const MOST_HITS_TO_PREPARE = 50_000;
const [PREPARE_AFTER_MS, ASK_AGAIN_MS] = [700, 2000];

const Sentences = ({ list }) => html`<ul class="sentences">${list.map((each) => html`<li><${Worded} text=${each} /></li>`)}</ul>`;
const causesOf = (verdict) => [...verdict.reasons, ...verdict.confounds];
const kindOf = ({ level, confounded }) => (level === "none" ? "bad" : level === "clear" && !confounded ? "good" : "warn");

function Findings({ state, previewed, onClose }) {
  const asked = useAnswer("explore/findings", !previewed && state.asked);
  return html`<${Dialog} title=${previewed ? `The verdict on ${previewed.k} clusters` : "What this run found"} width=${720} onClose=${onClose}>
    <div class="row"><span class="soft space">A verdict says whether the clusters are more than an arbitrary split.</span><button onClick=${onClose}>Close</button></div>
    ${previewed && html`<${Sentences} list=${[previewed.headline, ...causesOf(previewed)]} />`}
    ${!previewed && html`<${Await} asked=${asked} what="Reading the findings">${(list) => html`<${Sentences} list=${list} />`}<//>`}
  <//>`;
}

function Judgement({ state }) {
  const [isOpen, setOpen] = useState(false);
  const k = state.k.value;
  const judged = useAnswer("explore/preview_verdict", k && { ...state.asked, k });
  const verdict = k ? judged.answer?.k === k && judged.answer.level && judged.answer : state.about.verdict;
  const first = useAnswer("explore/findings", !state.about.verdict && state.asked);
  // It gave way to work that came to nothing, or to another tab's.
  useEffect(() => {
    const timer = k && !verdict && !judged.isBusy && !judged.problem && setTimeout(judged.again, ASK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [k, judged.isBusy]);
  if (k && !verdict) {
    return html`<p class="sentence">${judged.problem ?? html`<span class="spinner"></span> Checking whether these ${k} clusters are real. Read nothing into them yet.`}</p>`;
  }
  return html`
    ${verdict && html`<span id="verdict" class="tag ${kindOf(verdict)}">Verdict: ${verdict.level}</span>`}
    <p class="sentence">${verdict ? html`<b>${verdict.headline}</b> ${causesOf(verdict).join(" ")}` : (first.answer?.slice(0, 3).join(" ") ?? first.problem)}</p>
    <button class="plain" onClick=${() => setOpen(true)}>More</button>
    ${isOpen && html`<${Findings} state=${state} previewed=${k && verdict} onClose=${() => setOpen(false)} />`}`;
}

function usePreparation({ about, asked }) {
  useEffect(() => {
    if (about.hits > MOST_HITS_TO_PREPARE) return;
    // A fault will be told when a preview is asked for.
    const timer = setTimeout(() => ask("explore/preview", { ...asked, k: Math.min(about.k + 1, MOST_CLUSTERS) }).catch(() => {}), PREPARE_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);
}

function NumberOfClusters({ state }) {
  const { about } = state;
  // The number that is on its way, if one is.
  const coming = useSignal(null);
  const show = useMemo(() => latest(async () => {
    const k = coming.peek();
    try {
      if (k !== about.k) await ask("explore/preview", { ...state.asked, k });
      state.recolour(about.colourings[0], k === about.k ? null : k);
    } finally {
      if (coming.peek() === k) coming.value = null;
    }
  }), [state]);
  usePreparation(state);
  const number = coming.value ?? state.k.value ?? about.k;
  const set = (k) => ((coming.value = k), show());
  const keep = (k, text, more) => html`<${Action} disabled=${Boolean(coming.value) || isRerunning()} work=${() => rerun(state, { k })} ...${more}>${text}<//>`;
  return html`<div class="row k" role="group" aria-label="Number of clusters">
    ${coming.value && html`<span class="soft" role="status"><span class="spinner"></span> ${about.hits > MOST_HITS_TO_PREPARE ? "Clustering, which may take minutes" : "Clustering"}…</span>`}
    ${state.k.value && html`<span class="tag warn" title="Nothing of it is saved">Preview</span>
      ${keep(state.k.value, "Keep as a run", { class: "primary" })}
      <button onClick=${() => set(about.k)}>Back to ${about.k}</button>`}
    ${!state.k.value && about.k_given && keep("auto", "Let tincry choose", { class: "plain", title: "Run again, with the number of clusters that the hits show" })}
    <span>Clusters</span>
    <button aria-label="Fewer clusters" disabled=${number <= Math.min(2, about.k)} onClick=${() => set(number - 1)}>−</button>
    <b id="k">${number}</b>
    <button aria-label="More clusters" disabled=${number >= MOST_CLUSTERS} onClick=${() => set(number + 1)}>+</button>
  </div>`;
}

export const Verdict = ({ state }) => html`<section class=${state.k.value ? "card verdict preview" : "card verdict"} aria-label="Verdict">
  <${Judgement} state=${state} />
  ${state.about.k && !state.about.not_repeatable && html`<${NumberOfClusters} state=${state} />`}
</section>`;
