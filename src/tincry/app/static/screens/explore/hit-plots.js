// The traces and layouts of one hit's plots.

import { INK, axis } from "kit/chart.js";

const margin = { l: 52, r: 10, t: 6, b: 34 };
const curve = (points, more = {}) => ({ ...points, mode: "lines", line: { color: INK, width: 0.8 }, hoverinfo: "x+y", ...more });
const guide = (color, place) => ({ type: "line", line: { color, width: 1, dash: "dot" }, ...place });
const note = (text, color, place) => ({ text, font: { color }, showarrow: false, bgcolor: "#ffffffcc", ...place });
const timeAxis = (hit) => axis(`Time (${hit.time_unit})`);

export function waveform(hit) {
  const shapes = [guide("#009e73", { x0: hit.onset, x1: hit.onset, yref: "paper", y0: 0, y1: 1 })];
  const annotations = [note("onset", "#00785a", { x: hit.onset, yref: "paper", y: 0, xanchor: "left", yanchor: "bottom" })];
  if (hit.threshold) {
    shapes.push(...[1, -1].map((sign) => guide("#d55e00", { xref: "paper", x0: 0, x1: 1, y0: sign * hit.threshold, y1: sign * hit.threshold })));
    annotations.push(note("threshold", "#b34f00", { xref: "paper", x: 1, y: hit.threshold, xanchor: "right", yanchor: "bottom" }));
  }
  return { traces: [curve(hit.waveform)], layout: { margin, xaxis: timeAxis(hit), yaxis: axis(`Signal (${hit.volt_unit})`), shapes, annotations } };
}

export function scalogram(hit, image) {
  const look = { type: "heatmap", colorscale: "Cividis", zmin: -45, zmax: 0, showscale: false, hovertemplate: "%{y:.3~g} kHz: %{z} dB<extra></extra>" };
  const yaxis = axis("Frequency (kHz)", { type: "log", dtick: "D2", tickformat: "~g" });
  return { traces: [{ ...image, ...look }], layout: { margin, xaxis: timeAxis(hit), yaxis } };
}

// The line of one mode, with its name where it first lies in view.
function modeLine({ name, khz, lag }, arrivalOf, [, end]) {
  const x = lag.map(arrivalOf);
  const line = (color, width) => ({ x, y: khz, name, mode: "lines", line: { color, width, dash: name[0] === "A" ? "solid" : "6px,3px" }, hoverinfo: "name" });
  const at = x.findIndex((time) => time < end - (end - arrivalOf(0)) / 12);
  const place = { x: x[at], y: Math.log10(khz[at]), xanchor: "left", yanchor: "bottom", bgcolor: "#1f293399" };
  return { traces: [line(INK, 3), line("white", 1.4)], labels: at < 0 ? [] : [note(name, "white", place)] };
}

// The view closes in on the first arrivals. Its width goes in doublings, so that it mostly stands still while the distance is set.
export function withModes({ traces: [image], layout }, { start, modes }, distance, shift) {
  const { lag } = modes.find((each) => each.name === "A0");
  const width = 2 ** Math.ceil(Math.log2(Math.max(1.2 * distance * lag[Math.floor(lag.length / 8)], 30 * (image.x[1] - image.x[0]))));
  const range = [Math.max(start - width / 6, image.x[0]), Math.min(start + width, image.x.at(-1))];
  const lines = modes.map((mode) => modeLine(mode, (each) => start + shift + distance * each, range));
  const yaxis = { ...layout.yaxis, range: [image.y[0], image.y.at(-1)].map(Math.log10) };
  return {
    traces: [image, ...lines.flatMap((each) => each.traces)],
    layout: { ...layout, xaxis: { ...layout.xaxis, range }, yaxis, annotations: lines.flatMap((each) => each.labels) },
  };
}

export const spectrum = (hit) => ({ traces: [curve(hit.spectrum)], layout: { margin, xaxis: axis("Frequency (kHz)"), yaxis: axis("Spectrum (dB)") } });

// On one scale, one above the other, so that their sizes compare.
export function imfs(hit, lines) {
  const gap = 1.6 * Math.max(...lines.map((each) => Math.max(...each.y.map(Math.abs))));
  const names = lines.map((_, at) => (at < lines.length - 1 ? `IMF ${at + 1}` : "Rest"));
  const traces = lines.map((each, at) => curve({ x: each.x, y: each.y.map((value) => value - at * gap) }, { hoverinfo: "skip" }));
  return { traces, layout: { margin, xaxis: timeAxis(hit), yaxis: axis("", { tickvals: names.map((_, at) => -at * gap), ticktext: names }) } };
}
