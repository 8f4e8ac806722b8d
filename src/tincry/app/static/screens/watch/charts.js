// The course of the test, and the map of its events.

import { useMemo } from "preact/hooks";
import { Chart, INK, axis, literal } from "kit/chart.js";
import { html } from "kit/html.js";
import { unitOf } from "./words.js";

const FONT = { family: "Segoe UI, system-ui, sans-serif", size: 14, color: INK };
const [BLUE, PALE, ORANGE] = ["#0067a3", "#8fc3e3", "#d55e00"];
const STAGE_TINTS = ["#009e7314", "#e69f001f", "#cc79a722", "#56b4e91c", "#d55e0016"];
// So many of the latest events stand out.
const FRESH = 10;

// Seconds, minutes or hours: the factor, and the axis' title.
const timeScale = (endS) => (endS < 600 ? [1, "Time (s)"] : endS < 18000 ? [1 / 60, "Time (min)"] : [1 / 3600, "Time (h)"]);
const scaled = (values, factor) => values.map((each) => each * factor);

function loadTrace(load, perSecond) {
  const [factor] = unitOf(load);
  const edge = (values) => ({ x: scaled(load.time_s, perSecond), y: scaled(values, factor), yaxis: "y3", mode: "lines", line: { color: INK, width: 2 }, hoverinfo: "x+y" });
  return [edge(load.low), { ...edge(load.high), fill: "tonexty", fillcolor: "#1f293333" }];
}

function stageBands({ stages, time_s: endS }, perSecond) {
  const names = [...new Set(stages.map((each) => each.stage))];
  return stages.map((each, index) => ({
    type: "rect", layer: "below", yref: "paper", y0: 0, y1: 1, line: { width: 0 },
    x0: each.time_s * perSecond, x1: (stages[index + 1]?.time_s ?? endS) * perSecond,
    fillcolor: STAGE_TINTS[names.indexOf(each.stage) % STAGE_TINTS.length],
    label: stages.length <= 6 ? { text: literal(each.stage), textposition: "top left", font: { size: 12 } } : undefined,
  }));
}

function course(board) {
  const { activity, load } = board;
  const [perSecond, title] = timeScale(board.time_s);
  const ends = activity.time_s.map((each) => Math.min(each + activity.width_s / 2, board.time_s));
  const traces = [
    { type: "bar", x: scaled(activity.time_s, perSecond), y: activity.rate, width: activity.width_s * perSecond, marker: { color: PALE }, hoverinfo: "x+y" },
    { x: scaled(ends, perSecond), y: activity.cumulative, yaxis: "y2", mode: "lines", line: { color: BLUE, width: 3 }, hoverinfo: "x+y" },
    ...(load ? loadTrace(load, perSecond) : []),
  ];
  const layout = {
    font: FONT, margin: { l: 62, r: 68, t: 8, b: 44 }, dragmode: false, shapes: stageBands(board, perSecond),
    xaxis: axis(title, { anchor: load ? "y3" : "y" }),
    yaxis: axis("Hits a second", { domain: [load ? 0.42 : 0, 1], rangemode: "tozero" }),
    yaxis2: axis("Hits so far", { overlaying: "y", side: "right", color: BLUE, rangemode: "tozero", showgrid: false, tickmode: "auto" }),
    ...(load && { yaxis3: axis(`${load.of === "load_n" ? "Load" : "Stress"} (${unitOf(load)[1]})`, { domain: [0, 0.36], rangemode: "tozero" }) }),
  };
  return { traces, layout };
}

export function Course({ board }) {
  const drawn = useMemo(() => course(board), [JSON.stringify([board.hits, board.load?.latest, board.stages.length])]);
  return html`<${Chart} ...${drawn} label="Hits and load against time" />`;
}

// The two along which the sensors lie furthest apart.
function axesOf(sensors) {
  const spread = (name) => Math.max(...sensors[`${name}_m`]) - Math.min(...sensors[`${name}_m`]);
  return ["x", "y", "z"].sort((one, other) => spread(other) - spread(one));
}

function outlineTraces(outline) {
  const ring = (part, name) => outline[name].filter((_, row) => outline.part[row] === part).map((each) => each * 1e3);
  const closed = (values) => [...values, values[0]];
  const trace = (part) => ({ x: closed(ring(part, "x_m")), y: closed(ring(part, "y_m")), mode: "lines", line: { color: "#9aa5b1" }, hoverinfo: "skip" });
  return [...new Set(outline?.part)].map(trace);
}

// On a line, the second direction is time.
function eventMap({ map: { kind, sensors, events, outline }, time_s: endS }) {
  const isLine = kind === "line";
  const [across, up] = isLine ? axesOf(sensors) : axesOf(sensors).slice(0, 2).sort();
  const [perSecond, timeTitle] = timeScale(endS);
  const inMm = (table, name) => scaled(table[`${name}_m`], 1e3);
  const [x, y] = [inMm(events, across), isLine ? scaled(events.time_s, perSecond) : inMm(events, up)];
  const dots = (from, to, marker) => ({ x: x.slice(from, to), y: y.slice(from, to), mode: "markers", marker, hoverinfo: "x+y" });
  const traces = [
    ...outlineTraces(outline),
    dots(0, -FRESH, { color: BLUE, size: 7, opacity: 0.4 }),
    dots(-FRESH, undefined, { color: ORANGE, size: 12, line: { color: "white", width: 1 } }),
    {
      x: inMm(sensors, across), y: isLine ? sensors.channel.map(() => 0) : inMm(sensors, up), text: sensors.channel.map(String), hoverinfo: "skip",
      mode: "markers+text", marker: { symbol: "square", color: INK, size: 20 }, textfont: { color: "white", size: 12 },
    },
  ];
  const yaxis = isLine ? axis(timeTitle) : axis(`${up} (mm)`, { scaleanchor: "x" });
  return { traces, layout: { font: FONT, margin: { l: 58, r: 10, t: 6, b: 44 }, dragmode: false, xaxis: axis(`${across} (mm)`), yaxis } };
}

export function EventMap({ board }) {
  const drawn = useMemo(() => eventMap(board), [board.hits]);
  return html`<${Chart} ...${drawn} label="The located events among the sensors" />`;
}
