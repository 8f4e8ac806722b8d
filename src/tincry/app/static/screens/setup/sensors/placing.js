// The table of sensors.

import { html } from "kit/html.js";
import { Action, Note } from "kit/parts.js";
import { tell } from "kit/state.js";
import { channelsOf, ranges } from "./sharing.js";
import { FileChoice, numberColumns, Table, useDraft } from "./tables.js";

export const isGuard = (row) => /^(y|yes|x|1|true|guard)$/i.test(row.guard ?? "");
const hasClearRole = (row) => isGuard(row) || /^(n|no|0|false|)$/i.test(row.guard ?? "");
const standsOnce = (row, rows) => Number.isInteger(row.channel) && rows.filter(({ channel }) => channel === row.channel).length === 1;
export const placeOf = (row, frame) => {
  const { x_mm, y_mm, z_mm } = frame.isPlaced(frame.shown(row)) ? row : {};
  return x_mm === undefined ? {} : { x_mm, y_mm: y_mm ?? 0, z_mm: z_mm ?? 0 };
};

function withEveryChannel(saved, channels) {
  const missing = channels.filter((channel) => !saved.some((row) => row.channel === channel)).map((channel) => ({ channel }));
  return [...saved, ...missing].map((row) => ({ ...row, guard: row.guard ? "yes" : "" })).sort((a, b) => a.channel - b.channel);
}

// A row that is not clear is left out of the file, so that a run names its channel and does not guess.
export function useSensors({ overview, layout, reread }, frameFor) {
  const channels = channelsOf(overview, layout.sources);
  const draft = useDraft(withEveryChannel(layout.rows, channels), async (all) => {
    const frame = frameFor(all);
    const clear = all.filter((row) => standsOnce(row, all) && hasClearRole(row));
    const rows = clear.map((row) => ({ channel: row.channel, guard: isGuard(row), ...placeOf(row, frame) })).filter((row) => row.guard || "x_mm" in row);
    await tell("sensors/place", { sources: layout.sources, rows });
    await reread();
  });
  async function take(file) {
    await tell("sensors/take_file", { sources: layout.sources, file });
    draft.reset(withEveryChannel((await reread()).layout.rows, channels));
  }
  return { ...draft, channels, take, replace: (rows) => draft.set(withEveryChannel(rows, channels)) };
}

function doubtOf(rows, overview, layout) {
  const odd = rows.findIndex((row) => Object.values(row).some(Boolean) && !standsOnce(row, rows));
  if (odd >= 0) return `Row ${odd + 1} is not used: it needs a channel's number, and each channel may stand only once.`;
  if (!rows.every(hasClearRole)) return "Under Guard, write yes or nothing.";
  const sets = new Set(layout.sources.map((name) => ranges(overview.channels[name])));
  return sets.size > 1 && `These recordings differ in their channels (${[...sets].join("; ")}). If their sensors stood elsewhere, part them under “Which recordings have these sensors”.`;
}

export function SensorTable({ overview, layout, sensors, frame, onPick }) {
  const columns = [{ name: "channel", title: "Channel", isNumber: true }, ...numberColumns(frame.columns), { name: "guard", title: "Guard", width: 60 }];
  const fitting = overview.beside.sensors.filter(({ channels }) => sensors.channels.every((each) => channels.includes(each)));
  const exact = fitting.filter(({ channels }) => channels.length === sensors.channels.length);
  return html`<p class="soft">Click on the drawing, type, or paste from Excel.</p>
    <${FileChoice} what="sensors" saved=${layout} offers=${exact.length ? exact : fitting} endings=${[".vaex"]} take=${sensors.take}>
      ${layout.file && html`<${Action} work=${() => sensors.replace([])}>Clear<//>`}
    <//>
    <${Table} kind="sensors" wall=${frame.wall} label="Sensors" columns=${columns} rows=${sensors.rows.map(frame.shown)}
      onChange=${(rows) => sensors.set(rows.map(frame.stored))} onPasted=${sensors.replace} onPick=${onPick} />
    <${Note} text=${doubtOf(sensors.rows, overview, layout)} />
    <small>A guard needs no place. What it hears first is left out, as noise from outside.</small>`;
}
