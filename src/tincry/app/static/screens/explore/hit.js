// The side panel: one hit's signal, its features and the other sensors of its event.

import { CONFIG, INK, axis, byId, element, layout, show } from "./common.js";

const curve = (points, more = {}) => ({ ...points, mode: "lines", line: { color: INK, width: 0.8 }, hoverinfo: "x+y", ...more });
const guide = (color, place) => ({ type: "line", line: { color, width: 1, dash: "dot" }, ...place });
const note = (text, color, place) => ({ text, font: { color }, showarrow: false, bgcolor: "#ffffffcc", ...place });

function waveform(hit) {
  const shapes = [guide("#009e73", { x0: hit.onset, x1: hit.onset, yref: "paper", y0: 0, y1: 1 })];
  const annotations = [note("onset", "#009e73", { x: hit.onset, yref: "paper", y: 0, xanchor: "left", yanchor: "bottom" })];
  if (hit.threshold) {
    shapes.push(...[1, -1].map((sign) => guide("#d55e00", { xref: "paper", x0: 0, x1: 1, y0: sign * hit.threshold, y1: sign * hit.threshold })));
    annotations.push(note("threshold", "#d55e00", { xref: "paper", x: 1, y: hit.threshold, xanchor: "right", yanchor: "bottom" }));
  }
  return [[curve(hit.waveform)], { xaxis: axis(`Time (${hit.time_unit})`), yaxis: axis(`Signal (${hit.volt_unit})`), shapes, annotations }];
}

function scalogram(hit) {
  const image = { ...hit.scalogram, type: "heatmap", colorscale: "Cividis", zmin: -45, zmax: 0, showscale: false, hovertemplate: "%{y:.3~g} kHz: %{z} dB<extra></extra>" };
  return [[image], { xaxis: axis(`Time (${hit.time_unit})`), yaxis: axis("Frequency (kHz)", { type: "log", dtick: "D2", tickformat: "~g" }) }];
}

function spectrum(hit) {
  return [[curve(hit.spectrum)], { xaxis: axis("Frequency (kHz)"), yaxis: axis("Spectrum (dB)") }];
}

// On one scale, one above the other, so that their sizes compare.
function imfs(hit) {
  const gap = 1.6 * Math.max(...hit.imfs.map((each) => Math.max(...each.y.map(Math.abs))));
  const names = hit.imfs.map((_, at) => (at < hit.imfs.length - 1 ? `IMF ${at + 1}` : "Rest"));
  const traces = hit.imfs.map((each, at) => curve({ x: each.x, y: each.y.map((value) => value - at * gap) }, { hoverinfo: "skip" }));
  return [traces, { xaxis: axis(`Time (${hit.time_unit})`), yaxis: axis("", { tickvals: names.map((_, at) => -at * gap), ticktext: names }) }];
}

export async function showHit(hit, open) {
  const { label, label_origin: origin } = hit.label;
  show(byId("hit-title"), hit.title);
  show(byId("hit-label"), label && (origin === "cluster" ? `${label} (from its cluster)` : label));
  show(byId("problem"), hit.problem);
  byId("place").textContent = hit.place === null ? "Outside the selection" : `${(hit.place + 1).toLocaleString("en")} of ${hit.count.toLocaleString("en")}`;
  const sensors = hit.event.map((each) => {
    const facts = [`Ch ${each.channel}`, each.delay_us === null ? "" : `+${each.delay_us.toFixed(1)} µs`, each.amplitude_db === null ? "" : `${each.amplitude_db.toFixed(0)} dB`];
    const className = each.row === hit.row ? "quiet chosen" : "quiet";
    return element("button", { className, title: "A hit of the same event", onclick: () => open({ row: each.row }) }, facts.filter(Boolean).join(" · "));
  });
  byId("event").replaceChildren(...(sensors.length > 1 ? sensors : []));
  byId("features").replaceChildren(...hit.features.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
  for (const [name, build] of Object.entries({ waveform, scalogram, spectrum, imfs })) {
    byId(name).hidden = !hit[name];
    if (hit[name]) {
      const [traces, look] = build(hit);
      await Plotly.react(byId(name), traces, layout(look), { ...CONFIG, doubleClick: "autosize" });
    }
  }
  byId("hit").dataset.row = hit.row;
}
