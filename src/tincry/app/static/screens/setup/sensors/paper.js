// The paper of the drawing: how far it reaches, its scale, and its ruling.

import { figure, html } from "kit/html.js";
import { rounded } from "./frames.js";

const MARGIN = { left: 54, right: 12, top: 10, bottom: 38 };
const TICK_PX = 70;

// An extent is [[least, greatest] across, [least, greatest] up], in the frame's units.
export function extentOf(frame, rows, margin = 0) {
  const sides = [frame.across, frame.up].map((side) => (side ? rows.map((row) => row[side.name]) : [0]));
  const bounds = sides.map((values) => [Math.min(...values), Math.max(...values)]);
  const reach = margin * Math.max(...bounds.map(([low, high]) => high - low));
  return bounds.map(([low, high]) => [low - reach, high + reach]);
}

export const joined = (...extents) => [0, 1].map((side) => [Math.min(...extents.map((each) => each[side][0])), Math.max(...extents.map((each) => each[side][1]))]);

// A millimetre is as long across as up, and the paper is filled out to the `size` in pixels.
export function scaleOf(frame, extent, size) {
  const box = { left: MARGIN.left, top: MARGIN.top, width: size.width - MARGIN.left - MARGIN.right, height: size.height - MARGIN.top - MARGIN.bottom };
  const [mms, lengths] = [[frame.across.mm, frame.up?.mm ?? 1], [box.width, box.height]];
  const perMm = Math.min(...extent.map(([low, high], side) => (lengths[side] - 36) / Math.max((high - low) * mms[side], 1e-3)));
  const factors = [perMm * mms[0], -perMm * mms[1]];
  const [middles, centres] = [extent.map(([low, high]) => (low + high) / 2), [box.left + box.width / 2, box.top + box.height / 2]];
  const pixel = (value, side) => centres[side] + (value - middles[side]) * factors[side];
  const value = (at, side) => middles[side] + (at - centres[side]) / factors[side];
  return {
    key: JSON.stringify([extent, size, frame.across, frame.up]),
    box,
    perMm,
    middles,
    pixel,
    value,
    pixelsOf: (row) => [pixel(row[frame.across.name], 0), frame.up ? pixel(row[frame.up.name], 1) : centres[1]],
  };
}

function ticksOf(scale, side, isAngle) {
  const { left, top, width, height } = scale.box;
  const [low, high] = (side ? [top + height, top] : [left, left + width]).map((at) => scale.value(at, side));
  const least = ((high - low) * TICK_PX) / (side ? height * 1.4 : width);
  const steps = isAngle ? [5, 15, 30, 45, 90, 180, 360] : [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(least)));
  const step = steps.find((each) => each >= least) ?? least;
  return Array.from({ length: Math.floor(high / step) - Math.ceil(low / step) + 1 }, (_, index) => rounded((Math.ceil(low / step) + index) * step) + 0);
}

export function Ruling({ frame, scale }) {
  const { left, top, width, height } = scale.box;
  const ticks = (axis, side) => ticksOf(scale, side, axis.name.endsWith("_deg")).map((each) => [figure(each, 6), scale.pixel(each, side)]);
  return html`<g class="ruling" aria-hidden="true">
    <rect x=${left} y=${top} width=${width} height=${height} />
    ${ticks(frame.across, 0).map(([text, x]) => html`<path d="M${x} ${top}v${height}" /><text x=${x} y=${top + height + 15}>${text}</text>`)}
    <text x=${left + width / 2} y=${top + height + 32}>${frame.across.title}</text>
    ${frame.up && ticks(frame.up, 1).map(([text, y]) => html`<path d="M${left} ${y}h${width}" /><text class="up" x=${left - 6} y=${y + 4}>${text}</text>`)}
    ${frame.up && html`<text transform="translate(12 ${top + height / 2}) rotate(-90)">${frame.up.title}</text>`}
  </g>`;
}
