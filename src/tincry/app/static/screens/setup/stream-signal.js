// The stream in view with its threshold and hits, and the strip that shows where that view lies.

import { useMemo } from "preact/hooks";
import { axis } from "kit/chart.js";
import { figure, html } from "kit/html.js";
import { change, settingOf } from "kit/state.js";
import {
  COLOURS, Handle, Plot, areaTrace, clamp, dbRange, follow, fromDb, levelScale, peaksOf, percent, pointerIn, shareOf, timeUnit, toDb, valueAt, voltTrace, voltUnit,
} from "./stream-plot.js";

const WHEEL_PIXELS_TO_DOUBLE = 150;
const PIXELS_IN_A_LINE = 33;
// Single samples pass through zero, which has no level in dB.
const MOST_UNDER_THRESHOLD_DB = 30;
const MOST_SHADED_HITS = 60;

// A short view counts from a round time just before it, or its labels would have many digits.
function clockOf(start, stop) {
  const [unit, perSecond] = timeUnit(stop - start);
  const power = Math.ceil(Math.log10(stop - start));
  const origin = unit === "s" ? 0 : Math.floor(start / 10 ** power) * 10 ** power;
  const place = (seconds) => (seconds === null ? null : (seconds - origin) * perSecond);
  const title = origin ? `Time (${unit} after ${origin.toFixed(Math.max(-power, 0))} s)` : `Time (${unit})`;
  return { place, xaxis: axis(title, { range: [place(start), place(stop)] }) };
}

function inDecibels(x, signal, levelsDb) {
  const peaks = peaksOf(signal).map((each) => (each === null ? null : toDb(each)));
  const floor = levelsDb.length ? Math.min(...levelsDb) - MOST_UNDER_THRESHOLD_DB : -Infinity;
  const range = dbRange([...peaks.map((each) => each && Math.max(each, floor)), ...levelsDb]);
  const tops = peaks.map((each) => (each === null ? null : Math.max(each, range[0])));
  return { range, title: "Amplitude (dB)", trace: areaTrace(x, x.map(() => range[0]), tops, COLOURS.area), levels: [toDb] };
}

function inVolts(x, signal, levelsDb, width) {
  const top = 1.15 * Math.max(...peaksOf(signal), ...levelsDb.map(fromDb)) || 1e-3;
  const [unit, perVolt] = voltUnit(top);
  const levels = [(volts) => volts * perVolt, (volts) => -volts * perVolt];
  return { range: [-top * perVolt, top * perVolt], perVolt, title: `Signal (${unit})`, trace: voltTrace(x, signal, width, perVolt, width > 1 ? COLOURS.area : COLOURS.signal), levels };
}

// A mark over each hit, and a shade behind it while they are few.
function hitTraces(marks, place, [bottom, top]) {
  const spans = marks.map((each) => each.map(place));
  const y = spans.map(() => valueAt(0.98, [bottom, top]));
  const heads = { x: spans.map(([first]) => first), y, mode: "markers", marker: { symbol: "triangle-down", size: 8, color: COLOURS.hit } };
  const shaded = spans.length > MOST_SHADED_HITS ? [] : spans;
  const corners = { x: shaded.flatMap(([first, last]) => [first, last, last, first, null]), y: shaded.flatMap(() => [bottom, bottom, top, top, null]) };
  return [{ ...corners, mode: "none", fill: "toself", fillcolor: "#009e7326" }, heads];
}

function figureOf(view, isInDb, thresholdDb) {
  const { place, xaxis } = clockOf(view.start_s, view.stop_s);
  const automatic = view.automatic.filter(([, volts]) => volts);
  const sorted = automatic.map(([, volts]) => toDb(volts)).sort((a, b) => a - b);
  const automaticDb = sorted[sorted.length >> 1];
  const levelsDb = [thresholdDb, automaticDb].filter(Number.isFinite);
  const { range, perVolt, title, trace, levels } = (isInDb ? inDecibels : inVolts)(view.signal.at.map(place), view.signal, levelsDb, view.width);
  const line = { color: COLOURS.threshold, width: 1.5, dash: "dot", shape: "hv" };
  const courses = levels.map((level) => ({ x: automatic.map(([at]) => place(at)), y: automatic.map(([, volts]) => level(volts)), mode: "lines", line }));
  const [shades, heads] = hitTraces(view.marks, place, range);
  return { traces: [shades, trace, ...courses, heads], xaxis, yaxis: axis(title, { range }), scale: levelScale(range, perVolt), automaticDb };
}

function Threshold({ drawn: { scale, automaticDb }, isInDb }) {
  const given = settingOf("detect.threshold_db");
  const isAutomatic = given === "auto";
  const value = isAutomatic ? automaticDb : given;
  if (value === undefined) return null;
  function text(decibels, isMoved) {
    if (isAutomatic && !isMoved) return "Drag for a fixed threshold";
    const [unit, perVolt] = voltUnit(fromDb(decibels));
    return `Threshold ${decibels.toFixed(1)} dB${isInDb ? "" : ` = ${figure(fromDb(decibels) * perVolt, 3)} ${unit}`}`;
  }
  const mirrored = (decibels) => !isInDb && !isAutomatic && html`<div class="mirror" style="top: ${percent(scale.shareOf(decibels))}"></div>`;
  const save = (decibels) => change({ "detect.threshold_db": decibels });
  return html`<${Handle} label="Threshold line" kind=${isAutomatic ? "idle" : ""} value=${value} scale=${scale} text=${text} save=${save} extra=${mirrored} />`;
}

// `zoom` is from `useZoom`.
function gestures(zoom, view) {
  const keys = {
    "+": () => zoom.by(0.5), "=": () => zoom.by(0.5), ArrowUp: () => zoom.by(0.5), "-": () => zoom.by(2), ArrowDown: () => zoom.by(2),
    ArrowLeft: () => zoom.pan(-0.25), ArrowRight: () => zoom.pan(0.25), Home: zoom.whole,
    n: () => zoom.toHit(view.next), p: () => zoom.toHit(view.previous),
  };
  return {
    tabindex: 0,
    role: "group",
    "aria-label": "Zoom and pan",
    onDblClick: zoom.whole,
    onKeyDown(event) {
      const act = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (act && !event.ctrlKey && !event.metaKey && !event.altKey) event.preventDefault(), act();
    },
    onWheel(event) {
      event.preventDefault();
      const [across, down] = [event.deltaX, event.deltaY].map((each) => each * (event.deltaMode ? PIXELS_IN_A_LINE : 1));
      if (Math.abs(across) > Math.abs(down)) zoom.pan(across / event.currentTarget.clientWidth);
      else zoom.by(2 ** (down / WHEEL_PIXELS_TO_DOUBLE), pointerIn(event.currentTarget, event).x);
    },
    onPointerDown(event) {
      const area = event.currentTarget;
      let last = event.clientX;
      follow(event, (move) => (zoom.pan((last - move.clientX) / area.clientWidth), (last = move.clientX)));
    },
  };
}

export function Signal({ view, zoom, isInDb }) {
  const thresholdDb = settingOf("detect.threshold_db");
  const drawn = useMemo(() => figureOf(view, isInDb, thresholdDb), [view, isInDb, thresholdDb]);
  const onDrawn = (chart) => Object.assign(chart.dataset, { start: view.start_s, stop: view.stop_s, width: view.width });
  const unread = view.unread_from_s === null ? null : clamp(shareOf(view.unread_from_s, [view.start_s, view.stop_s]), 0, 1);
  return html`<${Plot} figure=${drawn} label="The signal" onDrawn=${onDrawn} over=${gestures(zoom, view)}>
    ${unread !== null && html`<div class="shade" style="left: ${percent(unread)}; right: 0">${unread < 0.7 && "Still being read. Zoom in closely to see any part now."}</div>`}
    ${!view.signal.at.length && html`<div class="shade" style="left: 0; right: 0">Nothing was recorded here.</div>`}
    <${Threshold} drawn=${drawn} isInDb=${isInDb} />
  <//>`;
}

function overviewOf(signal, whole) {
  const { range, trace } = inDecibels(signal?.at ?? [], signal ?? { low: [], high: [] }, []);
  const faint = { ...trace, fillcolor: COLOURS.faint, line: { ...trace.line, color: COLOURS.faint } };
  return { traces: [faint], xaxis: axis("", { range: whole, ticksuffix: " s" }), yaxis: { range, visible: false } };
}

// A click moves the view, and a drag marks a new one.
export function Overview({ signal, zoom }) {
  const drawn = useMemo(() => overviewOf(signal, zoom.limits), [signal]);
  const [left, right] = zoom.range.map((each) => shareOf(each, zoom.limits));
  function onPointerDown(event) {
    const area = event.currentTarget;
    const timeAt = (pointer) => valueAt(clamp(pointerIn(area, pointer).x, 0, 1), zoom.limits);
    let isDragged = false;
    function onMove(move) {
      isDragged ||= Math.abs(move.clientX - event.clientX) > 3;
      if (isDragged) zoom.to(...[timeAt(event), timeAt(move)].sort((a, b) => a - b));
    }
    follow(event, onMove, () => isDragged || zoom.centre(timeAt(event)));
  }
  const over = { onPointerDown, title: "Click to move the view, or drag to mark one" };
  return html`<div class="overview">
    <${Plot} figure=${drawn} label="The whole recording" margin=${{ l: 58, r: 16, t: 2, b: 20 }} over=${over}>
      <div class="window" style="left: ${percent(left)}; width: ${percent(right - left)}"></div>
    <//>
  </div>`;
}
