// The side panel: one hit's signal, its features and the other sensors of its event.

import { signal } from "@preact/signals";
import { html, stylesheet } from "kit/html.js";
import { Await, Note, useAnswer } from "kit/parts.js";
import { useEffect, useMemo, useState } from "preact/hooks";
import { EventView } from "./event.js";
import { Scalogram } from "./hit-modes.js";
import { Picture } from "./hit-picture.js";
import * as plots from "./hit-plots.js";

await stylesheet("./hit.css", import.meta.url);

// The slower plots wait until the user has stayed on a hit for so long.
const PAUSE_MS = 120;

// The run and row of the event that is open. It outlives the panel, which is drawn anew when a run gets a study.
const openEvent = signal(null);

const withShare = (text, share) => (share === undefined ? text : `${text} · ${Math.round(100 * share)}% sure`);

function Tags({ hit }) {
  const { label, label_origin: origin } = hit.label;
  const { predicted, confidence, unfamiliar, cluster, cluster_confidence: membership, left_out: leftOut } = hit.answers;
  const isPredicted = predicted !== undefined;
  return html`
    ${isPredicted && html`<span class="tag answer">${withShare(`Predicted: ${predicted}`, confidence)}</span>`}
    ${!isPredicted && cluster !== undefined && html`<span class="tag answer">${withShare(`Cluster ${cluster}`, membership)}</span>`}
    ${unfamiliar && html`<span class="tag warn" title="It is unlike the hits that the model learnt from">Unfamiliar</span>`}
    ${leftOut && !isPredicted && cluster === undefined && html`<span class="tag warn">Left out: ${leftOut}</span>`}
    ${label && html`<span class="tag good label">${origin === "cluster" ? `${label} (from its cluster)` : label}</span>`}`;
}

function Sensor({ sensor, isShown, onOpen }) {
  const { row, channel, delay_us: delay, amplitude_db: amplitude } = sensor;
  const facts = [delay !== null && `+${delay.toFixed(1)} µs`, amplitude !== null && `${amplitude.toFixed(0)} dB`];
  return html`<button aria-pressed=${isShown} title=${`The same event on channel ${channel}`} onClick=${() => onOpen(row)}><b>Ch ${channel}</b> ${facts.filter(Boolean).join(" ")}</button>`;
}

function Sensors({ run, hit, onOpen }) {
  return html`<div class="sensors">
    <button class="open-event" title="All its waveforms on one clock, with its place" onClick=${() => (openEvent.value = { run, row: hit.row })}>Open the event…</button>
    ${hit.event.map((each) => html`<${Sensor} sensor=${each} isShown=${each.row === hit.row} onOpen=${onOpen} />`)}
  </div>`;
}

function useSettled(row) {
  const [settled, setSettled] = useState();
  useEffect(() => {
    const timer = setTimeout(setSettled, PAUSE_MS, row);
    return () => clearTimeout(timer);
  }, [row]);
  return settled;
}

function Imfs({ run, hit, isWanted }) {
  const { answer, problem } = useAnswer("event/imfs", isWanted && { run, row: hit.row });
  const figure = useMemo(() => (answer?.row === hit.row ? plots.imfs(hit, answer.imfs) : null), [answer, hit.row]);
  return html`<${Picture} name="imfs" label="intrinsic mode functions" figure=${figure} problem=${problem} />`;
}

function Signal({ run, hit, isSettled, onDrawn }) {
  const waveform = useMemo(() => plots.waveform(hit), [hit.row]);
  const spectrum = useMemo(() => (isSettled ? plots.spectrum(hit) : null), [hit.row, isSettled]);
  return html`
    <${Picture} name="waveform" label="waveform" figure=${waveform} on=${{ drawn: onDrawn }} />
    ${hit.has_detail && html`<${Scalogram} run=${run} hit=${hit} isWanted=${isSettled} />`}
    <${Picture} name="spectrum" label="spectrum" figure=${spectrum} />
    ${hit.has_detail && html`<${Imfs} run=${run} hit=${hit} isWanted=${isSettled} />`}`;
}

// `version` changes when the labels have. `onMoved` is called when the user has corrected the onsets of an event.
export default function HitPanel({ run, row, version, onOpen, onMoved }) {
  const asked = useAnswer("event/hit", Number.isInteger(row) && { run, row }, version);
  const [drawn, setDrawn] = useState();
  const settled = useSettled(row);
  const shown = asked.answer;
  if (!Number.isInteger(row)) return html`<div class="hit-panel"><p class="empty soft">Choose a hit to see its signal.</p></div>`;
  return html`<div class="hit-panel ${shown && shown.row !== row ? "stale" : ""}" data-row=${shown?.waveform ? drawn : shown?.row}>
    <${Await} asked=${asked} what="Reading the hit">${(hit) => html`
      <header><h2>${hit.title}</h2><${Tags} hit=${hit} /></header>
      ${hit.event.length > 1 && html`<${Sensors} run=${run} hit=${hit} onOpen=${onOpen} />`}
      <${Note} text=${hit.problem} />
      ${hit.waveform && html`<${Signal} run=${run} hit=${hit} isSettled=${settled === hit.row} onDrawn=${() => setDrawn(hit.row)} />`}
      <table class="features" aria-label="The hit's values">${hit.features.map(([name, value]) => html`<tr><td>${name}</td><td>${value}</td></tr>`)}</table>`}
    <//>
    ${openEvent.value?.run === run && html`<${EventView} ...${openEvent.value} onMoved=${onMoved} onClose=${() => (openEvent.value = null)} />`}
  </div>`;
}
