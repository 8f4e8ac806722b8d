// A still plot with things to drag over it. Those are elements of the page, so they move without a redraw and take the keyboard.

import { useRef, useState } from "preact/hooks";
import { Chart } from "kit/chart.js";
import { html } from "kit/html.js";

export const COLOURS = { signal: "#0067a3", area: "#5b9fcc", hit: "#009e73", threshold: "#d55e00", faint: "#9aa5b1" };
const MARGIN = { l: 58, r: 16, t: 8, b: 36 };
const KEYS_REST_MS = 400;
const ARROWS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };

export const toDb = (volts) => 20 * Math.log10(volts / 1e-6);
export const fromDb = (decibels) => 1e-6 * 10 ** (decibels / 20);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const shareOf = (value, [low, high]) => (value - low) / (high - low);
export const valueAt = (share, [low, high]) => low + share * (high - low);
export const percent = (share) => `${100 * share}%`;
export const voltUnit = (volts) => (volts >= 1 ? ["V", 1] : volts >= 1e-3 ? ["mV", 1e3] : ["µV", 1e6]);
export const timeUnit = (seconds) => (seconds >= 1 ? ["s", 1] : seconds >= 2e-3 ? ["ms", 1e3] : ["µs", 1e6]);
export const peaksOf = ({ low, high }) => high.map((each, i) => (each === null ? null : Math.max(each, -low[i])));

// Where the pointer is in an element, as shares of it from the lower left.
export function pointerIn(element, event) {
  const box = element.getBoundingClientRect();
  return { x: (event.clientX - box.left) / box.width, y: (box.bottom - event.clientY) / box.height };
}

// Follows the pointer that went down in `event`, until it is let go.
export function follow(event, onMove, onEnd = () => {}) {
  const ended = new AbortController();
  const { currentTarget: element } = event;
  element.setPointerCapture(event.pointerId);
  element.addEventListener("pointermove", onMove, { signal: ended.signal });
  element.addEventListener("lostpointercapture", () => (ended.abort(), onEnd()), { signal: ended.signal });
}

// The area between `low` and `high`, with an edge, so that a column alone shows too. Null is a gap.
export function areaTrace(x, low, high, color) {
  const [xs, ys] = [[], []];
  let first = 0;
  for (let end = 0; end <= x.length; end++) {
    if (end < x.length && high[end] !== null) continue;
    if (end > first) {
      xs.push(...x.slice(first, end), ...x.slice(first, end).reverse(), null);
      ys.push(...high.slice(first, end), ...low.slice(first, end).reverse(), null);
    }
    first = end + 1;
  }
  return { x: xs, y: ys, mode: "lines", fill: "toself", fillcolor: color, line: { color, width: 1, simplify: false } };
}

// Single samples are a line, with a dot on each once there is room.
export function voltTrace(x, { low, high }, width, perVolt, color) {
  const scaled = (values) => values.map((each) => (each === null ? null : each * perVolt));
  if (width > 1) return areaTrace(x, scaled(low), scaled(high), color);
  return { x, y: scaled(high), mode: x.length > 200 ? "lines" : "lines+markers", line: { color, width: 1 }, marker: { size: 5 } };
}

// `figure` has `traces`, `xaxis` and `yaxis`, and is drawn again when it is another. The children and `over` belong to the area within the axes.
export function Plot({ figure, label, margin = MARGIN, onDrawn, over = {}, children }) {
  const layout = useRef();
  if (layout.current?.of !== figure) layout.current = { of: figure, value: { margin: { ...margin, autoexpand: false }, xaxis: figure.xaxis, yaxis: figure.yaxis } };
  return html`<div class="plot-frame">
    <${Chart} traces=${figure.traces} layout=${layout.current.value} config=${{ staticPlot: true }} on=${{ drawn: onDrawn }} label=${label} />
    <div class="over" style="inset: ${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px" ...${over}>${children}</div>
  </div>`;
}

// A line across a `Plot`. `scale` has `shareOf(value)`, `valueAt(share)` and `stepped(value, steps)`. `save` gives a promise.
export function Handle({ label, value, scale, text, save, isUpright = false, kind = "", extra }) {
  const [draft, setDraft] = useState(null);
  const timer = useRef();
  const shown = draft ?? value;
  const commit = (given) => save(given).finally(() => setDraft((now) => (now === given ? null : now)));
  function onPointerDown(event) {
    const area = event.currentTarget.parentElement;
    const along = (pointer) => pointerIn(area, pointer)[isUpright ? "x" : "y"];
    const grip = along(event) - clamp(scale.shareOf(shown), 0, 1);
    let dragged = null;
    event.stopPropagation();
    follow(event, (move) => setDraft((dragged = scale.valueAt(clamp(along(move) - grip, 0, 1)))), () => dragged !== null && commit(dragged));
  }
  function onKeyDown(event) {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    const next = scale.stepped(shown, ARROWS[event.key] * (event.shiftKey ? 5 : 1));
    setDraft(next);
    clearTimeout(timer.current);
    timer.current = setTimeout(commit, KEYS_REST_MS, next);
  }
  const share = clamp(scale.shareOf(shown), 0, 1);
  const words = text(shown, draft !== null);
  return html`${extra?.(shown)}
    <div
      class="handle ${isUpright ? "upright" : "level"} ${kind} ${share > 0.85 ? "far" : ""}"
      style="${isUpright ? "left" : "bottom"}: ${percent(share)}"
      role="slider" tabindex="0" aria-label=${label} aria-valuenow=${shown} aria-valuetext=${words} aria-orientation=${isUpright ? "horizontal" : "vertical"}
      title="Drag this line, or use the arrow keys" onPointerDown=${onPointerDown} onKeyDown=${onKeyDown}
    ><span>${words}</span></div>`;
}

// Of a level in dB, on an axis with this `range`: in dB, or else in volts times `perVolt`.
export function levelScale(range, perVolt = null) {
  const rounded = (decibels) => Math.round(10 * decibels) / 10;
  const dbAt = (value) => (perVolt ? toDb(Math.max(value, range[1] / 200) / perVolt) : value);
  return {
    shareOf: (decibels) => shareOf(perVolt ? fromDb(decibels) * perVolt : decibels, range),
    valueAt: (share) => rounded(dbAt(valueAt(share, range))),
    stepped: (decibels, steps) => Math.round(decibels) + steps,
  };
}

// A range of whole fives that holds these levels, with room to drag beyond them.
export function dbRange(levels) {
  const known = levels.filter(Number.isFinite);
  if (!known.length) return [20, 100];
  return [5 * Math.floor((Math.min(...known) - 4) / 5), 5 * Math.ceil((Math.max(...known) + 4) / 5)];
}

export const Key = ({ color, isDotted, children }) => html`<span class="key soft"><i style="border-top: 3px ${isDotted ? "dotted" : "solid"} ${color}"></i>${children}</span>`;
