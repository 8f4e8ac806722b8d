// One of the linked plots.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Chart } from "kit/chart.js";
import { figure, html } from "kit/html.js";
import { outlineOf, useDrag } from "./dragging.js";
import { backdropOf, sampleNote, saveAsSvg, valueOn } from "./figure.js";
import { frameOf, nearest, paint } from "./marks.js";

const STILL = { staticPlot: true };
const axesOf = ({ x, y }) => JSON.stringify([x.column, x.log, y.column, y.log]);

function AxisChoice({ state, at, name, title }) {
  const plot = state.plots.value[at];
  const set = (change) => state.setAxes(at, { ...plot, [name]: { ...plot[name], ...change } });
  const options = useMemo(() => {
    const { columns, own_columns: own } = state.about;
    const names = Object.keys(columns).sort((a, b) => columns[a].localeCompare(columns[b], "en", { numeric: true }));
    const option = (each) => html`<option value=${each}>${columns[each]}</option>`;
    return html`${names.filter((each) => !own.includes(each)).map(option)}${own.length > 0 && html`<optgroup label="From your files">${own.map(option)}</optgroup>`}`;
  }, [state]);
  return html`<select class=${name} aria-label=${title} value=${plot[name].column} onChange=${({ target }) => set({ column: target.value })}>${options}</select>
    <label><input type="checkbox" aria-label="${title}, logarithmic" checked=${plot[name].log} onChange=${({ target }) => set({ log: target.checked })} />log</label>`;
}

// The open hit. It is a part of its own, so that a step paints nothing else.
function Ring({ state, at, frame }) {
  const place = state.review.hit.value?.places[at];
  const pixel = place && !place.includes(null) && frame.toPixel(...place);
  return pixel && frame.holds(...pixel) && html`<circle class="ring" cx=${pixel[0]} cy=${pixel[1]} r="7" />`;
}

function Surface({ state, at, data, frame }) {
  const [hovered, setHovered] = useState();
  const { x, y, zoom } = data.plot;
  function onDrag(pixels, isAdded) {
    const corners = pixels.map((each) => frame.toPlace(...each));
    if (state.drag.value !== "zoom") return state.add({ x, y, corners }, isAdded);
    const range = [0, 1].flatMap((part) => corners.map((each) => each[part]).sort((a, b) => a - b));
    if (range[0] < range[1] && range[2] < range[3]) state.zoom(at, range);
  }
  function onClick(pixel) {
    const found = nearest(frame, data, pixel);
    if (found !== undefined) state.review.open({ row: data.rows[found] });
  }
  const onHover = (pixel) => setHovered(pixel ? nearest(frame, data, pixel) : undefined);
  const [dragged, handlers] = useDrag({ isLasso: state.drag.value === "lasso", onDrag, onClick, onHover });
  const regions = state.selection.value.filter((each) => each.corners && axesOf(each) === axesOf(data.plot));
  const outlines = [...regions.map((each) => each.corners.map((place) => frame.toPixel(...place))), ...(dragged ? [dragged] : [])];
  const values = hovered < data.rows.length && `${figure(valueOn(x)(data.x[hovered]))}, ${figure(valueOn(y)(data.y[hovered]))}`;
  return html`<svg class=${values ? "surface on-hit" : "surface"} ...${handlers} onDblClick=${() => zoom && state.zoom(at, null)}>
      ${outlines.map((each) => html`<polygon points=${outlineOf(each).join(" ")} />`)}
      <${Ring} state=${state} at=${at} frame=${frame} />
    </svg>
    <small>${values || (data.count ? sampleNote(data) : "No hit to show here")}</small>`;
}

// `view` is the server's answer, which may be of the axes before the latest.
export function Plot({ state, at, view, titles }) {
  const [data, canvas] = [view.plots[at], useRef()];
  const key = JSON.stringify([data.plot, data.extent, data.load && view.choice.filters.source, Boolean(data.load)]);
  const backdrop = useMemo(() => backdropOf(data, state.about), [key]);
  const [frame, setFrame] = useState();
  const onDrawn = (chart) => chart._fullLayout?.xaxis && setFrame({ ...frameOf(chart), key });
  useLayoutEffect(() => {
    if (frame?.key !== key) return;
    paint(canvas.current, frame, data, state.about.palette);
    Object.assign(canvas.current.dataset, { chosen: data.chosen.filter(Boolean).length, k: view.choice.k ?? "" });
  }, [frame, data]);
  const label = [data.plot.y, data.plot.x].map((each) => state.about.columns[each.column]).join(" against ");
  return html`<figure>
    <figcaption>
      <${AxisChoice} state=${state} at=${at} name="y" title="Vertical axis" />
      <span>against</span>
      <${AxisChoice} state=${state} at=${at} name="x" title="Horizontal axis" />
      <button class="svg" title="Save this plot" onClick=${() => saveAsSvg(data, state.about, titles, view.choice.k)}>SVG</button>
    </figcaption>
    <div class="layers">
      <canvas ref=${canvas}></canvas>
      <${Chart} ...${backdrop} config=${STILL} label=${label} on=${{ drawn: onDrawn, relayout: (_, chart) => onDrawn(chart) }} />
      ${frame && html`<${Surface} state=${state} at=${at} data=${data} frame=${frame} />`}
      ${data.plot.zoom && html`<button class="zoom-out" title="Or double-click the plot" onClick=${() => state.zoom(at, null)}>Zoom out</button>`}
    </div>
  </figure>`;
}
