// The sensors, and an event among them: where the run has it, and where the corrected onsets put it.

import { Chart, INK, axis } from "kit/chart.js";
import { html } from "kit/html.js";
import { useMemo, useState } from "preact/hooks";
import { channelsAtEach } from "./figure.js";

const [OLD, NEW, SILENT] = ["#566372", "#d55e00", "#b8c1cb"];
const UNPLACED = {
  "too few hits": "Too few sensors for a place",
  ambiguous: "More than one place fits",
  impossible: "No place fits these onsets",
  outside: "Outside the outline or the mapped area",
  unconfirmed: "It may fit only by chance",
  guard: "A guard heard it first",
};
const isLocated = (place) => place?.location === "located";
const TURN = Array.from({ length: 61 }, (_, at) => (at * Math.PI) / 30);

// A line has no second axis, and is drawn along 0.
function placeTraces(place, color, [across, up]) {
  if (!place?.at) return [];
  const [x, y] = [place.at[across], place.at[up] ?? 0];
  if (!isLocated(place)) return [{ x: [x], y: [y], mode: "markers", marker: { color, size: 10, symbol: "x-open" }, hoverinfo: "x+y" }];
  const error = { x: TURN.map((each) => x + place.reach[across] * Math.cos(each)), y: TURN.map((each) => y + (place.reach[up] ?? 0.1) * Math.sin(each)) };
  return [
    { ...error, mode: "lines", fill: "toself", fillcolor: `${color}22`, line: { color, width: 1 }, hoverinfo: "skip" },
    { x: [x], y: [y], mode: "markers", marker: { color, size: 7 }, hoverinfo: "x+y" },
  ];
}

function specimenTraces({ map, lanes }, [across, up]) {
  const color = map.channels.map((channel) => (lanes.some((each) => each.channel === channel) ? INK : SILENT));
  const [x, y] = [map.sensors[across], map.sensors[up] ?? map.channels.map(() => 0)];
  const text = channelsAtEach(map.channels, x, y).map((each) => each.join(", "));
  const sensors = { x, y, text, textposition: "top center", cliponaxis: false };
  const rings = map.rings.map(([x, y]) => ({ x: [...x, x[0]], y: [...y, y[0]], mode: "lines", line: { color: SILENT, width: 1.5 }, hoverinfo: "skip" }));
  return [...rings, { ...sensors, mode: "markers+text", marker: { color, size: 9, symbol: "square" }, hoverinfo: "x+y" }];
}

// Round the places, with their errors.
function closeRange(places, index) {
  const edges = places.flatMap(({ at, reach }) => [at[index] - 2 * reach[index], at[index] + 2 * reach[index]]);
  return { range: [Math.min(...edges), Math.max(...edges)] };
}

function View({ event, now, axes: [across, up], isClose }) {
  const { map } = event;
  const figure = useMemo(() => {
    const located = [event.place, now].filter(isLocated);
    const range = (index) => (isClose && located.length ? closeRange(located, index) : { autorange: true });
    const yaxis = map.axes[up] ? axis(map.axes[up], { ...range(up), scaleanchor: map.is_flat && "x" }) : { visible: false, range: [-1, 1] };
    const traces = [...specimenTraces(event, [across, up]), ...placeTraces(event.place, OLD, [across, up]), ...placeTraces(now, NEW, [across, up])];
    return { traces, layout: { xaxis: axis(map.axes[across], range(across)), yaxis, margin: { l: 54, r: 12, t: 16, b: 40 } } };
  }, [now, isClose]);
  return html`<${Chart} ...${figure} label="The sensors and the event's place" />`;
}

function Row({ title, color, place, count, name }) {
  const cells = isLocated(place)
    ? [...place.at, place.error_mm].map((each) => html`<td class="number">${each.toFixed(1)}</td>`)
    : html`<td colspan=${count + 1}>${UNPLACED[place.location] ?? "No place"}</td>`;
  return html`<tr class=${name}><th><span style="color: ${color}">●</span> ${title}</th>${cells}</tr>`;
}

export function EventMap({ event, placed, hasCorrections }) {
  const [isClose, setClose] = useState(false);
  const { axes } = event.map;
  const { place, moved_mm: moved } = placed.answer ?? {};
  const now = place && (hasCorrections || moved > 0.001 || place.location !== event.place.location) ? place : null;
  const views = axes.length > 2 ? [[0, 1], [0, 2]] : [[0, 1]];
  return html`
    ${views.map((each) => html`<${View} event=${event} now=${now} axes=${each} isClose=${isClose} />`)}
    <label><input type="checkbox" checked=${isClose} onChange=${() => setClose(!isClose)} /> Zoom to the event</label>
    <table class="list places" aria-busy=${placed.isBusy}>
      <tr><th></th>${axes.map((each) => html`<th class="number">${each}</th>`)}<th class="number" title="The radius that holds the source nine times in ten">Error (mm)</th></tr>
      <${Row} name="old" title="In this run" color=${OLD} place=${event.place} count=${axes.length} />
      ${now && html`<${Row} name="new" title="Now" color=${NEW} place=${now} count=${axes.length} />`}
    </table>
    <p class="soft moved" role="status">
      ${placed.isBusy && !place && html`<span class="spinner"></span> Placing the event. The first time takes a while, as tincry compiles its code.`}
      ${now && moved !== null && `It has moved by ${moved.toFixed(1)} mm.`}
      ${now?.at && !isLocated(now) && "The cross is where they fit best. A rerun will give this event no place."}
    </p>`;
}
