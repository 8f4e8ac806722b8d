// The part: its shape, its size, and the outline of a flat one.

import { useState } from "preact/hooks";
import { numberOf } from "kit/cells.js";
import { html } from "kit/html.js";
import { Action } from "kit/parts.js";
import { change, study, tell } from "kit/state.js";
import { isNumber, isRound, isSimpler, kindNeeded, wallFrame } from "./frames.js";
import { FileChoice, Table, useDraft } from "./tables.js";

const SHAPES = { line: "Line", plate: "Plate", cylinder: "Cylinder", sphere: "Sphere", volume: "Volume" };
const PROJECTIONS = { xy: "x and y", xz: "x and z", yz: "y and z" };
const NO_WALL = { "locate.diameter_mm": null, "locate.axis": null, "locate.ends_mm": null, "locate.caps": null };
const COLUMNS = [
  { name: "part", title: "Part", width: 70 },
  { name: "x_mm", title: "x (mm)", isNumber: true },
  { name: "y_mm", title: "y (mm)", isNumber: true },
  { name: "diameter_mm", title: "Diameter (mm)", isNumber: true },
];

export const isCorner = (row) => isNumber(row.x_mm) && isNumber(row.y_mm) && typeof row.diameter_mm !== "string";
const rectangle = (width, height) => [[0, 0], [width, 0], [width, height], [0, height]].map(([x_mm, y_mm]) => ({ part: "plate", x_mm, y_mm }));

export function useOutline({ overview, reread }) {
  const draft = useDraft(overview.outline.rows, async (all) => {
    const rows = all.filter(isCorner).map(({ part, x_mm, y_mm, diameter_mm }) => ({ part: part ?? "", x_mm, y_mm, diameter_mm }));
    await tell("sensors/save_outline", { rows });
    await reread();
  });
  const take = (file) => change({ "locate.outline": file }).then(reread).then((fresh) => draft.reset(fresh.outline.rows));
  return { ...draft, take };
}

export const Select = ({ label, value, options, onChoose, isOff = () => false }) => html`<label>${label} <select onChange=${({ target }) => onChoose(target.value)}>
  ${Object.entries(options).map(([key, title]) => html`<option value=${key} selected=${key === String(value)} disabled=${isOff(key)}>${title}</option>`)}
</select></label>`;

// `onEnter` gets a length above 0, or null for none.
function Size({ label, value, onEnter }) {
  const [draft, setDraft] = useState(null);
  const number = numberOf(draft);
  const isWrong = number !== null && !(number > 0);
  const onChange = () => isWrong || Promise.resolve(onEnter(number)).then(() => setDraft(null));
  return html`<label>${label} <input class="size" inputmode="decimal" value=${draft ?? value ?? ""} aria-invalid=${isWrong} title=${isWrong ? "Give a number above 0" : null}
    onInput=${({ target }) => setDraft(target.value)} onChange=${onChange} /></label>`;
}

// Only for a plain rectangle from the origin. Any other outline is in its table.
function PlateSize({ outline }) {
  const [half, setHalf] = useState({});
  const corners = outline.rows.slice(0, 4);
  const size = corners.length ? { width: corners[2]?.x_mm, height: corners[2]?.y_mm } : half;
  const isPlain = rectangle(size.width, size.height).every(({ x_mm, y_mm }, index) => corners[index]?.x_mm === x_mm && corners[index]?.y_mm === y_mm);
  if (corners.length && (!isPlain || outline.rows[4]?.part === corners[0].part)) return null;
  function enter(changed) {
    const { width, height } = { ...size, ...changed };
    setHalf({ width, height });
    if (width && height) return outline.set([...rectangle(width, height), ...outline.rows.slice(4)]);
    if (outline.rows.length === 4) return outline.set([]);
  }
  return html`<${Size} label="Length (mm)" value=${size.width} onEnter=${(width) => enter({ width })} />
    <${Size} label="Width (mm)" value=${size.height} onEnter=${(height) => enter({ height })} />`;
}

// With another diameter, the `tables` keep their angles.
function WallSize({ frame, tables }) {
  const { shape, diameter_mm: given, ends_mm: ends } = study.value.recipe.locate;
  async function enterDiameter(diameter) {
    const axis = frame.wall?.axis ?? (tables[0].rows.some(frame.isPlaced) ? null : "z");
    await change({ "locate.diameter_mm": diameter, ...(shape === "cylinder" && axis && { "locate.axis": axis }) });
    if (!diameter || !frame.wall) return;
    const { stored } = wallFrame(shape, { axis, radius: diameter / 2 });
    for (const table of tables) if (table.rows.map(frame.shown).some(frame.isPlaced)) table.set(table.rows.map(frame.shown).map(stored));
  }
  const start = ends[0] ?? 0;
  const enterLength = (length) => change({ "locate.ends_mm": length && [start, start + length] });
  const diameter = given === "auto" ? frame.wall && Number((2 * frame.wall.radius).toFixed(1)) : given;
  return html`<${Size} label="Diameter (mm)" value=${diameter} onEnter=${enterDiameter} />
    ${shape === "cylinder" && html`<${Size} label="Length (mm)" value=${ends.length ? ends[1] - start : null} onEnter=${enterLength} />`}`;
}

// `view` holds what concerns only the drawing: the flat `kind`, the `projection`, and the `length` of a line.
export function PartChoice({ frame, view, setView, sensors, breaks, outline }) {
  const { shape } = study.value.recipe.locate;
  async function choose(kind) {
    // Only a plate has an outline. Arrow keys pass through the other shapes, so it is put back on return.
    if (kind !== "plate" && outline.rows.length) await (setView({ outline: outline.rows }), outline.set([]));
    if (isRound(kind)) return change({ ...NO_WALL, "locate.shape": kind });
    setView({ kind });
    await change({ ...NO_WALL, "locate.shape": kind === "volume" && isRound(shape) ? "straight" : null });
    if (kind === "plate" && view.outline) await (setView({ outline: null }), outline.set(view.outline));
  }
  return html`<${Select} label="Part" value=${isRound(shape) ? shape : frame.kind} options=${SHAPES} onChoose=${choose} isOff=${(kind) => isSimpler(kind, kindNeeded(sensors.rows))} />
    ${frame.kind === "line" && html`<${Size} label="Length (mm)" value=${view.length} onEnter=${(length) => setView({ length })} />`}
    ${frame.kind === "plate" && html`<${PlateSize} outline=${outline} />`}
    ${isRound(shape) && html`<${WallSize} frame=${frame} tables=${[sensors, breaks]} />`}
    ${frame.kind === "volume" && (!isRound(shape) || sensors.rows.some(frame.isPlaced)) && html`<${Select} label="Show" value=${view.projection} options=${PROJECTIONS} onChoose=${(projection) => setView({ projection })} />`}`;
}

export function OutlineTable({ overview, outline }) {
  const corners = outline.rows.filter(isCorner);
  function addHole() {
    const [xs, ys] = ["x_mm", "y_mm"].map((name) => corners.map((row) => row[name]));
    const [x_mm, y_mm] = [xs, ys].map((each) => (Math.min(...each) + Math.max(...each)) / 2);
    return outline.set([...outline.rows, { part: "hole", x_mm, y_mm, diameter_mm: Math.ceil((Math.max(...ys) - y_mm) / 3) }]);
  }
  return html`<p class="soft">Optional. With an outline, waves go round holes and notches, and no event is placed off the part.</p>
    <${FileChoice} what="corners and holes" saved=${overview.outline} take=${outline.take}>
      <${Action} disabled=${!corners.length} work=${addHole}>Add a hole<//>
      ${overview.outline.file && html`<${Action} work=${() => outline.set([])}>Clear<//>`}
    <//>
    <${Table} kind="outline" label="Outline" columns=${COLUMNS} rows=${outline.rows} onChange=${(rows) => outline.set(rows)} onPasted=${(rows) => outline.set(rows)} />
    <small>The rows of one part are its corners, in their order along the edge. A row with a diameter is a circle. For a rectangle, give its length and width above the drawing.</small>`;
}
