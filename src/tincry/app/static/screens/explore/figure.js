// What Plotly draws of a plot: its axes, the load and the sensors, and for a saved file the hits too.

import { INK, axis, layoutOf, literal } from "kit/chart.js";
import { counted } from "kit/html.js";
import { DENSITY_SHADES, SYMBOLS, colourOf, layersOf, shapeOf } from "./marks.js";

const isMap = ({ x, y }) => [x, y].every((each) => /^[xyz]_m$/.test(each.column) && !each.log);
export const valueOn = (own) => (place) => (own.log ? 10 ** place : place);
export const sampleNote = (data) => (data.density ? `${data.rows.length.toLocaleString("en")} of ${counted(data.count, "hit")} drawn` : "");

function around(places) {
  const known = places.filter((each) => each !== null);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  const margin = 0.04 * (high - low) || 0.5;
  return [low - margin, high + margin];
}

// Over about one decade Plotly would number every digit.
const logarithmic = ([low, high]) => ({ type: "log", tickformat: "~g", ...(high - low > 0.7 && high - low < 2 ? { dtick: "D2" } : { nticks: 5 }) });

const SAME_MM = 1;

// In a volume, sensors lie behind each other. The first of them gets all their channels, and the others none.
export function channelsAtEach(channels, x, y) {
  const together = channels.map((_, at) => channels.filter((_, other) => x[other] !== null && Math.hypot(x[other] - x[at], y[other] - y[at]) < SAME_MM));
  return together.map((each, at) => (each[0] === channels[at] ? each : []));
}

export function backdropOf({ plot, extent, load }, { columns, sensors }) {
  const { x, y, zoom } = plot;
  const traces = [];
  if (load) traces.push({ ...load, name: "Load", mode: "lines", yaxis: "y2", line: { color: INK, width: 1 } });
  if (isMap(plot) && sensors.channel.length) {
    const look = { mode: "markers+text", marker: { symbol: "square", size: 14, color: INK }, textfont: { color: "white", size: 9 } };
    const text = channelsAtEach(sensors.channel, sensors[x.column], sensors[y.column]).map((each) => String(each[0] ?? ""));
    traces.push({ name: "Sensors", x: sensors[x.column], y: sensors[y.column], text, ...look });
  }
  const across = zoom?.slice(0, 2) ?? around([...(extent?.slice(0, 2) ?? []), ...traces.flatMap((each) => each.x)]);
  const up = zoom?.slice(2) ?? around([...(extent?.slice(2) ?? []), ...traces.flatMap((each) => (each.yaxis ? [] : each.y))]);
  const scale = (own, range) => axis(columns[own.column], { range, showgrid: false, ...(own.log ? logarithmic(range) : { type: "linear" }) });
  const layout = {
    xaxis: scale(x, across),
    yaxis: { ...scale(y, up), ...(isMap(plot) && { scaleanchor: "x" }) },
    ...(load && { yaxis2: axis("Load (kN)", { overlaying: "y", side: "right", showgrid: false, tickmode: "auto" }) }),
    margin: { l: 60, r: load ? 52 : 12, t: 15, b: 39 },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
  };
  // Plotly draws only the axes that have a trace.
  return { traces: [{ x: [], y: [], showlegend: false }, ...traces], layout };
}

function hitTraces(data, palette, titles) {
  const [across, up] = [valueOn(data.plot.x), valueOn(data.plot.y)];
  const points = layersOf(data).map(({ code, isFaint, members, size, opacity }) => ({
    mode: "markers",
    name: literal(titles.get(code) ?? "Other"),
    showlegend: !isFaint,
    x: members.map((at) => across(data.x[at])),
    y: members.map((at) => up(data.y[at])),
    marker: { color: colourOf(palette, code), symbol: SYMBOLS[shapeOf(code)], size, opacity },
  }));
  if (!data.density) return points;
  const { x, y, z } = data.density;
  const colorscale = DENSITY_SHADES.map((shade, at) => [at, `rgb(${shade})`]);
  return [{ type: "heatmap", x: x.map(across), y: y.map(up), z, colorscale, showscale: false }, ...points];
}

// `titles` has each group's by its code, and `k` is that of a preview.
export function saveAsSvg(data, about, titles, k) {
  const { traces, layout } = backdropOf(data, about);
  const notes = [
    data.density && `${sampleNote(data)}: a random sample, the loudest and the outliers. The shade is the density of all.`,
    k && `A preview with ${k} clusters, which are not those of the run.`,
  ].filter(Boolean);
  const annotations = notes.map((text, at) => ({ text, xref: "paper", x: 0, yref: "paper", y: 0, yanchor: "top", yshift: -42 - 14 * at, showarrow: false }));
  const margin = { l: 60, r: 60, t: 40, b: 48 + 15 * notes.length };
  const legend = { orientation: "h", y: 1, yanchor: "bottom" };
  const whole = layoutOf({ ...layout, paper_bgcolor: "white", showlegend: true, legend, annotations, margin });
  return Plotly.downloadImage({ data: [...hitTraces(data, about.palette, titles), ...traces], layout: whole }, { format: "svg", width: 680, height: 420, filename: "plot" });
}
