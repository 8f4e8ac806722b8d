// Explore: a run's hits in four linked plots, beside the one that is open.

import "./head-start.js";
import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { counted, html, stylesheet } from "kit/html.js";
import { Action, Await, Busy, Problem, useAnswer } from "kit/parts.js";
import { addressOf, ask, latest } from "kit/server.js";
import { linkTo, place } from "kit/state.js";
import { DragChoice, Filters, isFiltered } from "./filters.js";
import HitPanel from "./hit.js";
import { LabelField, LabelKeys, Stepper, useKeys } from "./labelling.js";
import { Legend, titleOf } from "./legend.js";
import { Plot } from "./plot.js";
import { FilterDialog, Rerunning, RunFilter, isRerunning } from "./rerun.js";
import { makeState } from "./state.js";
import { Verdict } from "./verdict.js";

await stylesheet("./explore.css", import.meta.url);

const HINT = "Click a hit to open it, and step with the arrow keys. Type a label and press Enter. Drag to select, with Shift to add.";
const SELECTION_HINT = "Type a label, then press “Label them” under the plots. Enter labels only the open hit.";
const SLOW_REPORT_MS = 500;

// The server writes the clusters' names into the report. If Excel held a file, it tries again when it is asked.
function reportFollower(asked) {
  const news = signal("");
  const follow = latest(async () => {
    let text = news.peek();
    const waiting = setTimeout(() => (news.value = "Updating the report…"), SLOW_REPORT_MS);
    try {
      text = (await ask("explore/report_news", asked)) || text;
    } finally {
      clearTimeout(waiting);
      news.value = text;
    }
  });
  return { news, follow };
}

// Another screen may ask for an order and a colouring. They leave the address, or a reload would undo the user's next choice.
function useAddress(state) {
  const { order, colour } = place.value;
  useEffect(() => {
    if (!order && !colour) return;
    if (["time", "confidence", "amplitude"].includes(order)) state.order.value = order;
    if (state.about.colourings.includes(colour)) state.recolour(colour);
    state.review.open({ row: null });
    location.replace(linkTo("explore"));
  }, [order, colour]);
}

// Another tab may have labelled hits meanwhile, and a name is saved only when its field loses the focus.
function useReturn({ review }, report) {
  useEffect(() => {
    const end = new AbortController();
    const onVisibility = () => (document.hidden ? document.activeElement.matches("#legend input") && document.activeElement.blur() : (review.version.value += 1));
    document.addEventListener("visibilitychange", onVisibility, { signal: end.signal });
    addEventListener("focus", report.follow, { signal: end.signal });
    report.follow();
    return () => end.abort();
  }, []);
}

function LabelSelection({ state: { review, choice } }) {
  const text = review.text.value.trim();
  const onClick = () => review.label(text, { target: { choice: choice.value } });
  if (!text) return html`<button id="label-selection" onClick=${onClick}>Take their labels off</button>`;
  return html`<button id="label-selection" class="primary" onClick=${onClick}>Label them “${text}”</button>`;
}

function Selection({ state, view }) {
  const [isFiltering, setFiltering] = useState(false);
  const { about, review, choice } = state;
  const all = counted(about.hits, "hit");
  const shown = view.shown < about.hits ? `${view.shown.toLocaleString("en")} of ${all}` : all;
  const isChosen = view.selected !== null || isFiltered(view.choice.filters);
  // A download cannot show a refusal, so the server is asked first whether this is still its run.
  async function download() {
    await review.inTurn(() => ask("explore/step", state.asked));
    Object.assign(document.createElement("a"), { href: addressOf("explore/export", { ...state.asked, choice: choice.value }), download: "selection.csv" }).click();
  }
  const filterHint = about.not_repeatable ?? "Select or filter some hits, then keep only those or leave them out";
  return html`<div class="row selection">
    <b id="counts" role="status">${view.selected === null ? shown : `${counted(view.selected, "hit")} selected`}</b>
    ${view.selected !== null && html`<button id="clear" class="plain" title="Escape" onClick=${() => state.select([])}>Deselect</button>`}
    <${DragChoice} state=${state} />
    <span class="space"></span>
    ${view.selected > 0 && html`<${LabelSelection} state=${state} />`}
    ${about.is_analysis && html`<button disabled=${!isChosen || about.not_repeatable || isRerunning()} title=${filterHint} onClick=${() => setFiltering(true)}>Run again with a filter…</button>`}
    <${Action} id="export" work=${download} title="The selection, or without one all hits that are shown">Export CSV<//>
    ${isFiltering && html`<${FilterDialog} state=${state} count=${view.selected ?? view.shown} onClose=${() => setFiltering(false)} />`}
  </div>`;
}

function Overview({ state, asked }) {
  const view = asked.answer;
  if (asked.problem) {
    return html`<div class="empty"><${Problem} text=${asked.problem} />
      <div class="row"><button onClick=${asked.again}>Try again</button><button onClick=${state.reset}>Reset the view</button></div>
    </div>`;
  }
  if (!view) return html`<${Busy} what="Drawing the hits" />`;
  const titles = new Map(view.legend.map((each) => [each.code, each.name || titleOf(each, view.choice.colour)]));
  return html`<${Legend} state=${state} view=${view} />
    <div id="plots" aria-busy=${asked.isBusy}>${view.plots.map((_, at) => html`<${Plot} state=${state} at=${at} view=${view} titles=${titles} />`)}</div>
    <${Selection} state=${state} view=${view} />`;
}

function Side({ state, view }) {
  const { review, choice } = state;
  const [hit, hasSelection] = [review.hit.value, state.selection.value.length > 0];
  const noise = () => review.label("noise", { target: hasSelection ? { choice: choice.value } : null });
  return html`<aside aria-label="The open hit">
    <${Stepper} review=${review} order=${state.order} />
    <${LabelField} review=${review} labels=${view?.labels}>
      <button type="button" id="noise" title="Labels the selection as noise, or without one the open hit" onClick=${noise}>Noise</button>
    <//>
    <${LabelKeys} review=${review} />
    ${state.k.value && hit?.previewed && html`<div class="note warn">In the preview this hit is in cluster ${hit.previewed}. Below it is as the run has it.</div>`}
    <${HitPanel} run=${state.run} row=${hit?.row} version=${review.version.value} onOpen=${(row) => review.open({ row })} onMoved=${() => (review.version.value += 1)} />
  </aside>`;
}

function Foot({ state, view, report }) {
  const { hit = 0, cluster = 0 } = view?.labelled ?? {};
  return html`<footer class="row">
    <span id="status" role="status">${state.review.status.value || (view?.selected ? SELECTION_HINT : HINT)}</span>
    <span id="report" class="space" role="status">${report.news}</span>
    ${hit + cluster > 0 && html`<span id="saved">Saved: ${counted(hit, "label")} on hits, ${cluster.toLocaleString("en")} from clusters.</span>`}
    ${view?.unmatched > 0 && html`<span>${view.unmatched.toLocaleString("en")} more are kept for hits that are not in this run.</span>`}
    ${hit + cluster > 0 && html`<a href=${linkTo("teach")}>Train on them</a>`}
  </footer>`;
}

function MovedRecordings({ run, about: { missing, moved_to: folder }, onFound }) {
  async function choose() {
    const [chosen] = await choosePaths({ title: "Choose the folder that now holds the recordings", folders: true });
    if (chosen) await ask("explore/find_recordings", { run, folder: chosen }).then(onFound);
  }
  if (!missing && !folder) return null;
  return html`<div id="moved" class="note row ${missing ? "warn" : ""}">
    <span class="space">${missing ? `${missing} Plots and labels still work.` : `The recordings are read from ${folder}.`}</span>
    <${Action} work=${choose}>${missing ? "Choose their folder…" : "Choose another folder…"}<//>
  </div>`;
}

function Explorer({ run, about, onFound }) {
  const report = useMemo(() => reportFollower({ run, run_id: about.id }), []);
  const state = useMemo(() => makeState(run, about, report.follow), []);
  const asked = useAnswer("explore/view", { ...state.asked, choice: state.choice.value, plots: state.plots.value }, state.review.version.value);
  useKeys(state.review, () => state.select([]));
  useAddress(state);
  useReturn(state, report);
  // The plots come first, as finding a waveform among many keeps the server busy.
  useEffect(() => void (asked.answer && state.review.open()), [Boolean(asked.answer)]);
  useLayoutEffect(() => state.review.offer(asked.answer?.labels ?? []), [asked.answer]);
  return html`<div class="screen explore">
    <${Verdict} state=${state} />
    <${Rerunning} />
    <${MovedRecordings} run=${run} about=${about} onFound=${onFound} />
    <div class="columns">
      <section aria-label="All hits"><${RunFilter} state=${state} /><${Filters} state=${state} /><${Overview} state=${state} asked=${asked} /></section>
      <${Side} state=${state} view=${asked.answer} />
    </div>
    <${Foot} state=${state} view=${asked.answer} report=${report} />
  </div>`;
}

export default function Explore({ run }) {
  const asked = useAnswer("explore/about", { run });
  return html`<${Await} asked=${asked} what="Reading the run">${(about) => html`<${Explorer} key=${about.id + about.moved_to} run=${run} about=${about} onFound=${asked.again} />`}<//>`;
}
