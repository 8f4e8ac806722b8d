// The part with its sensors, breaks and events. The `marks` that are being edited are placed by a click, and moved by a drag or the arrow keys.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { html } from "kit/html.js";
import { ErrorCells } from "./errors.js";
import { rounded } from "./frames.js";
import { extentOf, joined, Ruling, scaleOf } from "./paper.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
// A press that moves less than this only picks a mark.
const DRAG_PX = 4;

function useSize(node) {
  const [size, setSize] = useState(null);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setSize({ width: node.current.clientWidth, height: node.current.clientHeight }));
    observer.observe(node.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

// `body` is the part's own extent, if it has one, and `outline` the rows of its corners and circles.
function partPath({ frame, body, outline }, scale) {
  if (body) {
    const [[left, right], [bottom, top]] = body.map((ends, side) => ends.map((each) => scale.pixel(each, side)));
    return frame.up ? `M${left} ${top}H${right}V${bottom}H${left}z` : `M${left} ${top - 30}H${right}v60H${left}z`;
  }
  const circle = (row) => {
    const [[x, y], radius] = [scale.pixelsOf(row), (scale.perMm * row.diameter_mm) / 2];
    return `M${x - radius} ${y}a${radius} ${radius} 0 0 0 ${2 * radius} 0a${radius} ${radius} 0 0 0 ${-2 * radius} 0z`;
  };
  const rings = new Map();
  let name = "";
  for (const row of outline.filter((each) => !each.diameter_mm)) rings.set((name = row.part?.toLowerCase() || name), [...(rings.get(name) ?? []), scale.pixelsOf(row)]);
  return [...[...rings.values()].map((ring) => `M${ring.join("L")}z`), ...outline.filter((row) => row.diameter_mm > 0).map(circle)].join("");
}

// On a line they are spread up and down, so that they do not hide each other.
function Events({ events, frame, scale }) {
  return useMemo(() => {
    const dots = events.map(frame.shown).map(scale.pixelsOf).map(([x, y], index) => `M${x} ${frame.up ? y : y + ((index * 29) % 47) - 23}h0`);
    return html`<path class="events" d=${dots.join("")} />`;
  }, [events, scale.key]);
}

function Misses({ known, frame, scale }) {
  const ends = (row) => [row, { x_mm: row.placed_x_mm, y_mm: row.placed_y_mm, z_mm: row.placed_z_mm }].map(frame.shown).map(scale.pixelsOf);
  const isWhole = ([from, to], row) => Math.hypot(from[0] - to[0], from[1] - to[1]) < 3 * scale.perMm * row.miss_mm + 1;
  // One that crosses the seam of an unrolled wall would be drawn far too long.
  const lines = known.filter((row) => row.miss_mm !== null && isWhole(ends(row), row)).map((row) => `M${ends(row).join("L")}`);
  return html`<path class="misses" d=${lines.join("")} />`;
}

// Sensors behind each other, as in a volume, are named beside the one in front.
function Hidden({ marks, scale }) {
  const spots = new Map();
  for (const { row, text } of marks.filter((mark) => mark.kind === "sensor")) {
    const spot = scale.pixelsOf(row).map(Math.round).join();
    spots.set(spot, [...(spots.get(spot) ?? []), text]);
  }
  const crowded = [...spots].filter(([, texts]) => texts.length > 1);
  return html`<g>${crowded.map(([spot, texts]) => html`<text transform="translate(${spot})" y="-15">over ${texts.slice(0, -1).join(", ")}</text>`)}</g>`;
}

const SIGNS = {
  sensor: ({ text }) => html`<circle r="11" /><text y="4">${text}</text>`,
  break: () => html`<circle r="8" /><path d="M-5 0h10M0 -5v10" />`,
};

// A mark has its row's `index`, a `kind` of sign, a `text`, a `name`, and its `row` in the frame.
// `onPut(index, numbers)` moves one, or with null takes it off. `next` is the mark that a click places.
export function Drawing({ frame, extent, snap, fixed, marks, next, picked, onPick, onPut, shaded, events, known, isOpenEnded, ...part }) {
  const [node, toFocus] = [useRef(), useRef()];
  const size = useSize(node);
  const [drag, setDrag] = useState(null);
  const [hover, setHover] = useState(null);
  const sides = [frame.across, frame.up].filter(Boolean);
  const rows = [...fixed, ...marks].map((mark) => mark.row);
  const scale = size && scaleOf(frame, rows.length ? joined(extent, extentOf(frame, rows)) : extent, size);
  const snapped = (values) => Object.fromEntries(sides.map(({ name }, side) => [name, rounded(Math.round(values[side] / snap) * snap) + 0]));
  const words = (row) => sides.map(({ name, title }) => title.replace(/\((.*)\)/, `${row[name]} $1`)).join(", ");
  useLayoutEffect(() => {
    const mark = node.current.querySelector(`[data-index="${toFocus.current}"]`);
    if (mark) (mark.focus(), (toFocus.current = null));
  });

  function under({ clientX, clientY }) {
    const { left, top } = node.current.getBoundingClientRect();
    return snapped([scale.value(clientX - left, 0), scale.value(clientY - top, 1)]);
  }
  function onPointerMove(event) {
    setHover(under(event));
    if (drag && (drag.to || Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > DRAG_PX)) setDrag({ ...drag, to: under(event) });
  }
  function onPointerUp(event) {
    if (drag?.to) onPut(drag.index, under(event));
    setDrag(null);
  }
  function onKeyDown(event, { index, row }) {
    const steps = ARROWS[event.key]?.map((each) => each * snap * (event.shiftKey ? 10 : 1));
    if (steps) onPut(index, Object.fromEntries(sides.map(({ name }, side) => [name, rounded(row[name] + steps[side])])));
    else if (event.key === "Delete") onPut(index, null);
    else if (event.key === "Enter" && next) put(snapped(scale.middles));
    else return;
    event.preventDefault();
  }
  function put(numbers) {
    toFocus.current = next.index;
    onPut(next.index, numbers);
  }
  function sign(mark, isEdited) {
    const row = isEdited && drag?.index === mark.index ? { ...mark.row, ...drag.to } : mark.row;
    const look = { class: `mark ${mark.kind} ${isEdited && picked === mark.index ? "picked" : ""}`, transform: `translate(${scale.pixelsOf(row)})` };
    if (!isEdited) return html`<g ...${look}>${SIGNS[mark.kind](mark)}</g>`;
    const onPointerDown = (event) => (event.currentTarget.setPointerCapture(event.pointerId), setDrag({ index: mark.index, x: event.clientX, y: event.clientY }));
    return html`<g key=${mark.index} ...${look} data-index=${mark.index} tabindex="0" role="button" aria-label="${mark.name} at ${words(row)}"
      onPointerDown=${onPointerDown} onKeyDown=${(event) => onKeyDown(event, mark)} onFocus=${() => onPick(mark.index)}>${SIGNS[mark.kind](mark)}</g>`;
  }

  const path = scale && partPath({ frame, ...part }, scale);
  const told = hover ?? marks.find((mark) => mark.index === picked)?.row;
  return html`<div class="drawing ${next ? "placing" : ""}" ref=${node}>
    ${scale && html`<svg role="group" aria-label="The drawing of the part" onPointerMove=${onPointerMove} onPointerUp=${onPointerUp} onPointerCancel=${() => setDrag(null)} onPointerLeave=${() => setHover(null)}>
      <clipPath id="paper"><rect x=${scale.box.left} y=${scale.box.top} width=${scale.box.width} height=${scale.box.height} /></clipPath>
      <clipPath id="part"><path d=${path} clip-rule="evenodd" /></clipPath>
      <g clip-path="url(#paper)">
        <path class="part" d=${path} />
        <g clip-path=${path && frame.up ? "url(#part)" : null}>${shaded && html`<${ErrorCells} shaded=${shaded} scale=${scale} />`}</g>
      </g>
      <${Ruling} frame=${frame} scale=${scale} />
      <g clip-path="url(#paper)">
        <path class="edge" d=${path} stroke-dasharray=${isOpenEnded ? 5 : null} />
        ${events && html`<${Events} events=${events} frame=${frame} scale=${scale} />`}
        ${known && html`<${Misses} known=${known} frame=${frame} scale=${scale} />`}
      </g>
      <${Hidden} marks=${[...fixed, ...marks]} scale=${scale} />
      ${fixed.map((mark) => sign(mark, false))}
      <rect class="paper" x=${scale.box.left} y=${scale.box.top} width=${scale.box.width} height=${scale.box.height} onClick=${(event) => next && put(under(event))} />
      <g>${marks.map((mark) => sign(mark, true))}</g>
    </svg>`}
    <div class="over">
      ${next
        ? html`<span class="tag">Click where ${next.name.toLowerCase()} was</span><button class="plain" onClick=${() => put(snapped(scale.middles))}>or put it in the middle</button>`
        : marks.length > 0 && html`<small>Drag one, or pick it and use the arrow keys.</small>`}
      <span class="space"></span>${told && html`<small>${words(told)}</small>`}
    </div>
  </div>`;
}
