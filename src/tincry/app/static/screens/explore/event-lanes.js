// The waveforms of an event, one above the other on one clock in µs, each with a handle at its onset.

import { html } from "kit/html.js";
import { Note, useAnswer } from "kit/parts.js";
import { useMemo, useRef, useState } from "preact/hooks";

const ROLES = { slow: "slower mode", stray: "disagrees" };
const NARROWEST_US = 2;
const WIDEST_US = 1e7;
// A key moves an onset by about this share of the view.
const NUDGE = 1 / 1000;

// The nearest of 1, 2, 5, 10, … that is not under it.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].find((each) => each * power >= least) * power;
}

function aboutTheOnsets(lanes) {
  const onsets = lanes.map((each) => each.onset_us ?? each.trigger_us);
  const [first, last] = [Math.min(...onsets), Math.max(...onsets)];
  const width = Math.max(last - first, 25);
  return [first - 0.5 * width, last + width];
}

const shareOf = (time, [from, to]) => (time - from) / (to - from);
const leftAt = (time, span) => `left: ${100 * shareOf(time, span)}%`;
const isWithin = (time, [from, to]) => typeof time === "number" && time >= from && time <= to;
const signed = (value) => `${value < -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;

function timeAt(pointer, strip, [from, to]) {
  const { left, width } = strip.getBoundingClientRect();
  return from + (to - from) * Math.min(Math.max((pointer.clientX - left) / width, 0), 1);
}

function Wave({ line, span, gain }) {
  const points = useMemo(() => line.x.map((x, at) => `${(1000 * shareOf(x, span)).toFixed(2)},${(-gain * line.y[at]).toFixed(3)}`).join(" "), [line, span, gain]);
  return html`<svg viewBox="0 -1.05 1000 2.1" preserveAspectRatio="none" aria-hidden="true"><polyline points=${points} /></svg>`;
}

// It stays at the edge when its time is out of view, so that the keyboard can still reach it.
function Handle({ lane, onset, span, strip, onDrag, onCommit }) {
  const moved = useRef(null);
  const to = (time) => onDrag((moved.current = { onset_us: Math.round(1000 * (time - lane.trigger_us)) / 1000 }));
  const finish = () => moved.current && (onCommit(moved.current), (moved.current = null));
  function onKeyDown(key) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[key.key];
    if (direction) to(onset + direction * roundStep(NUDGE * (span[1] - span[0])) * (key.shiftKey ? 10 : 1));
    else if (["Delete", "Backspace"].includes(key.key)) onCommit({ onset_us: null });
    else return;
    key.preventDefault();
  }
  const onPointerDown = (pointer) => (pointer.stopPropagation(), pointer.currentTarget.setPointerCapture(pointer.pointerId));
  const onPointerMove = (pointer) => pointer.currentTarget.hasPointerCapture(pointer.pointerId) && to(timeAt(pointer, strip.current, span));
  return html`<div class="mark onset handle" style=${leftAt(Math.min(Math.max(onset, span[0]), span[1]), span)} tabindex="0" role="slider"
    aria-label=${`Onset of channel ${lane.channel}`} aria-valuemin=${span[0]} aria-valuemax=${span[1]} aria-valuenow=${onset} aria-valuetext=${`${onset.toFixed(2)} µs`}
    title="Drag it, or press ← or →. Shift takes larger steps, and Delete takes it back."
    onPointerDown=${onPointerDown} onPointerMove=${onPointerMove} onLostPointerCapture=${finish} onKeyDown=${onKeyDown} onKeyUp=${finish} onBlur=${finish}></div>`;
}

function Lane({ lane, line, correction, fit, span, gain, moves, onDrag, onCommit }) {
  const strip = useRef();
  const [isSet, isOut] = [typeof correction?.onset_us === "number", Boolean(correction?.left_out)];
  const onset = isSet ? lane.trigger_us + correction.onset_us : lane.onset_us;
  const mark = (kind, time) => isWithin(time, span) && html`<div class="mark ${kind}" style=${leftAt(time, span)}></div>`;
  const role = isOut ? "left out" : isSet ? "set by you" : ROLES[fit?.role];
  return html`<div class="lane ${isSet ? "set" : ""} ${isOut ? "out" : ""}" data-channel=${lane.channel}>
    <div class="name"><b>Ch ${lane.channel}</b><small>${lane.amplitude_db !== null && `${lane.amplitude_db.toFixed(0)} dB`}</small></div>
    <div class="strip" ref=${strip} ...${moves}>
      ${line ? html`<${Wave} line=${line} span=${span} gain=${gain} />` : html`<small>${lane.has_waveform ? "Reading the waveform…" : "No waveform"}</small>`}
      ${isSet && mark("found", lane.onset_us)}
      ${mark("predicted", fit?.predicted_us)}
      ${lane.is_movable ? html`<${Handle} lane=${lane} onset=${onset} span=${span} strip=${strip} onDrag=${onDrag} onCommit=${onCommit} />` : mark("onset", onset)}
    </div>
    <div class="fit">
      <span class="residual">${typeof fit?.predicted_us === "number" && `${signed(onset - fit.predicted_us)} µs`}</span>
      <small>${role}${isSet && html` <button class="plain" aria-label=${`Take back the onset of channel ${lane.channel}`} onClick=${() => onCommit({ onset_us: null })}>Undo</button>`}</small>
    </div>
    <div>${lane.is_movable && html`<input type="checkbox" checked=${!isOut} aria-label=${`Use channel ${lane.channel}`} onChange=${() => onCommit({ left_out: !isOut })} />`}</div>
  </div>`;
}

function Clock({ span, isMovable }) {
  const step = roundStep((span[1] - span[0]) / 10);
  const ticks = Array.from({ length: 11 }, (_, at) => (Math.ceil(span[0] / step) + at) * step).filter((each) => each <= span[1]);
  return html`<div class="clock soft">
    <span>µs</span>
    <div class="ticks">${ticks.map((each) => html`<span style=${leftAt(each, span)}>${Number(each.toPrecision(10)).toLocaleString("en")}</span>`)}</div>
    ${isMovable && html`<span class="residual" title="The onset less the predicted arrival">Residual</span><span>Use</span>`}
  </div>`;
}

// The wheel zooms about the pointer, and a drag beside the handles slides the view.
function useView(lanes) {
  const [span, setSpan] = useState(() => aboutTheOnsets(lanes));
  const width = span[1] - span[0];
  function zoom(factor, about = (span[0] + span[1]) / 2) {
    const allowed = Math.min(Math.max(factor * width, NARROWEST_US), WIDEST_US) / width;
    setSpan(span.map((edge) => about + allowed * (edge - about)));
  }
  const slide = (share) => setSpan(span.map((edge) => edge + share * width));
  const moves = {
    onWheel: (wheel) => (wheel.preventDefault(), zoom(Math.exp(Math.sign(wheel.deltaY) / 5), timeAt(wheel, wheel.currentTarget, span))),
    onPointerDown: (pointer) => pointer.currentTarget.setPointerCapture(pointer.pointerId),
    onPointerMove: (pointer) => pointer.currentTarget.hasPointerCapture(pointer.pointerId) && slide(-pointer.movementX / pointer.currentTarget.clientWidth),
  };
  return { span, setSpan, zoom, slide, moves };
}

export function Lanes({ question, lanes, corrections, fits, onDrag, onCommit }) {
  const { span, setSpan, zoom, slide, moves } = useView(lanes);
  const [decades, setDecades] = useState(0);
  const { answer, problem } = useAnswer("event/waves", { ...question, span_us: span });
  const isMovable = lanes.some((each) => each.is_movable);
  return html`<section class="lanes" aria-label="Waveforms">
    <div class="row tools">
      <button onClick=${() => setSpan(aboutTheOnsets(lanes))}>Onsets</button>
      <button disabled=${!answer?.whole_us} onClick=${() => setSpan(answer.whole_us)}>Whole</button>
      <button aria-label="Zoom in" title="Zoom in, or turn the wheel" onClick=${() => zoom(0.5)}>+</button>
      <button aria-label="Zoom out" title="Zoom out" onClick=${() => zoom(2)}>−</button>
      <button aria-label="Earlier" title="Earlier, or drag a waveform" onClick=${() => slide(-0.25)}>‹</button>
      <button aria-label="Later" title="Later" onClick=${() => slide(0.25)}>›</button>
      <label title="Each waveform is scaled to its own peak in view. Magnify them to see a faint first wave.">
        Magnify <input type="range" min="0" max="2.5" step="0.1" value=${decades} onInput=${({ target }) => setDecades(target.valueAsNumber)} /> ${Math.round(10 ** decades)}×
      </label>
      <span class="space"></span>
      <span class="key onset">Onset</span>
      ${isMovable && html`<span class="key set">Set by you</span><span class="key predicted">Predicted from the place</span>`}
    </div>
    <${Note} text=${problem ?? answer?.problem} />
    <${Clock} span=${span} isMovable=${isMovable} />
    <div class="all">
      ${lanes.map((lane) => html`<${Lane} key=${lane.row} lane=${lane} line=${answer?.lines[lane.row]} correction=${corrections[lane.row]} fit=${fits[lane.row]}
        span=${span} gain=${10 ** decades} moves=${moves} onDrag=${(change) => onDrag(lane.row, change)} onCommit=${(change) => onCommit(lane.row, change)} />`)}
    </div>
  </section>`;
}
