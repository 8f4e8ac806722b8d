// The error to be expected over the part, in a few shades.

import { useMemo } from "preact/hooks";
import { figure, html } from "kit/html.js";
import { XYZ } from "./frames.js";

const SHADES = ["#f1f8fc", "#d9ecf7", "#b9dcf0", "#93c5e4", "#6ba9d3"];
const UNCLEAR = "#fbdcb4";
const LINE_PX = 60;

// Of a volume, the slice through its middle.
function cellsOf(errors, frame) {
  const cells = errors.error_mm.map((error, index) => frame.shown({ error, ...Object.fromEntries(XYZ.map((name) => [name, errors[name][index]])) }));
  if (frame.kind !== "volume") return cells;
  const hidden = XYZ.find((name) => name !== frame.across.name && name !== frame.up.name);
  const depths = [...errors[hidden]].sort((a, b) => a - b);
  return cells.filter((cell) => Math.abs(cell[hidden] - depths[depths.length >> 1]) <= (depths.at(-1) - depths[0]) / 40);
}

// `limits` part the shades. They rise in equal ratios over most of the errors.
export function useErrors(errors, frame, frameKey) {
  return useMemo(() => {
    if (!errors) return null;
    const cells = cellsOf(errors, frame);
    const sorted = cells.map((cell) => cell.error).filter((error) => error > 0).sort((a, b) => a - b);
    const [low, high] = [0.1, 0.85].map((share) => sorted[Math.floor(share * sorted.length)]);
    const limits = sorted.length ? [0, 1, 2, 3].map((step) => Number((low * (high / low) ** (step / 3)).toPrecision(2))) : [];
    return { cells, limits: [...new Set(limits)] };
  }, [errors, frameKey]);
}

// The width and height of a cell. The places mostly lie in rows and columns, and where they do not, their cells overlap.
function cellSize(points) {
  const sides = [0, 1].map((side) => points.map((point) => point[side]));
  const spans = sides.map((pixels) => Math.max(...pixels) - Math.min(...pixels));
  const counts = sides.map((pixels) => new Set(pixels.map((each) => each.toFixed(1))).size);
  if (counts[0] * counts[1] > 4 * points.length) return spans.map((span) => (2.5 * span) / Math.sqrt(points.length));
  return spans.map((span, side) => (counts[side] > 1 ? 1 + span / (counts[side] - 1) : LINE_PX));
}

export function ErrorCells({ shaded: { cells, limits }, scale }) {
  return useMemo(() => {
    const points = cells.map(scale.pixelsOf);
    const [width, height] = cellSize(points);
    const paths = {};
    cells.forEach(({ error }, index) => {
      const colour = error === null ? UNCLEAR : SHADES[limits.filter((limit) => error > limit).length];
      paths[colour] = `${paths[colour] ?? ""}M${points[index][0] - width / 2} ${points[index][1] - height / 2}h${width}v${height}h${-width}z`;
    });
    return html`<g class="errors">${Object.entries(paths).map(([colour, path]) => html`<path d=${path} fill=${colour} />`)}</g>`;
  }, [cells, scale.key]);
}

export function ErrorKey({ shaded: { cells, limits } }) {
  const swatch = (colour) => html`<i style=${{ background: colour }}></i>`;
  return html`<span class="shades">
    ${limits.length > 0 && html`${swatch(SHADES[0])}${limits.map((limit, index) => html`${figure(limit)}${swatch(SHADES[index + 1])}`)} mm`}
    ${cells.some((cell) => cell.error === null) && html`<span></span>${swatch(UNCLEAR)} no clear place`}
  </span>`;
}
