// Breaks at known positions: their table, and the loud events among which their times are found.

import { useState } from "preact/hooks";
import { counted, figure, html } from "kit/html.js";
import { Action, Await, Dialog, Empty, Note, useAnswer } from "kit/parts.js";
import { change, study, tell } from "kit/state.js";
import { isNumber } from "./frames.js";
import { Select } from "./part.js";
import { placeOf } from "./placing.js";
import { toggled } from "./sharing.js";
import { FileChoice, numberColumns, Table, useDraft } from "./tables.js";

// Breaks are about equally loud, so those within this of the loudest are listed first.
const LOUD_DB = 15;
const SAME_S = 0.5;

const hasTime = (row, { sources }) => sources.includes(row.source) && isNumber(row.time_s);

// One file serves all layouts. The draft has this layout's rows, and those of other recordings, in the study or not, stay as they are.
export function useBreaks({ overview, layout, reread }, frameNow) {
  const isOthers = ({ source }) => Boolean(source) && !layout.sources.includes(source);
  const ownOf = ({ rows }) => rows.filter((row) => !isOthers(row));
  const draft = useDraft(ownOf(overview.breaks), async (all) => {
    const own = all.filter((row) => hasTime(row, layout)).map((row) => ({ source: row.source, time_s: row.time_s, ...placeOf(row, frameNow()) }));
    await tell("sensors/save_breaks", { rows: [...overview.breaks.rows.filter(isOthers), ...own.filter((row) => "x_mm" in row)] });
    await reread();
  });
  const take = (file) => change({ "locate.positions": file }).then(reread).then((fresh) => draft.reset(ownOf(fresh.breaks)));
  const named = (row) => (row.source || layout.sources.length > 1 || !isNumber(row.time_s) ? row : { ...row, source: layout.sources[0] });
  return { ...draft, take, set: (rows, isDrawn) => draft.set(rows.map(named), isDrawn), replace: (rows) => draft.set(ownOf({ rows }).map(named)) };
}

function LoudEvents({ events, isListed, onAdd, onClose }) {
  const loudest = Math.max(...events.map((each) => each.amplitude_db ?? 0));
  const [least, setLeast] = useState(Math.floor(loudest - LOUD_DB));
  const [unticked, setUnticked] = useState([]);
  const shown = events.filter((each) => (each.amplitude_db ?? 0) >= least);
  const ticked = shown.filter((each) => !unticked.includes(each) && !isListed(each));
  const row = (each) => html`<tr>
    <td><label><input type="checkbox" checked=${ticked.includes(each)} disabled=${isListed(each)} onChange=${() => setUnticked(toggled(unticked, each))} /> ${each.time_s.toFixed(3)}</label></td>
    <td>${isListed(each) && html`<span class="tag">added</span>`}</td>
    <td class="number">${figure(each.amplitude_db, 3)}</td><td class="number">${each.hits}</td><td class="number">${each.first_channel}</td>
  </tr>`;
  return html`<label>At least <input class="size" type="number" value=${least} onInput=${({ target }) => setLeast(target.value)} /> dB <span class="soft">· ${shown.length} of ${counted(events.length, "event")}</span></label>
    <div class="scrolls"><table class="list">
      <tr><th>Time (s)</th><th></th><th class="number">Amplitude (dB)</th><th class="number">Sensors reached</th><th class="number">First at channel</th></tr>${shown.map(row)}
    </table></div>
    <div class="row"><span class="space"></span><button onClick=${onClose}>Cancel</button>
      <button class="primary" disabled=${!ticked.length} onClick=${() => onAdd(ticked)}>Add ${counted(ticked.length, "break")}</button></div>`;
}

function Finder({ sources, breaks, onClose }) {
  const [source, setSource] = useState(sources.find((name) => !breaks.rows.some((row) => row.source === name)) ?? sources[0]);
  const asked = useAnswer("sensors/loud", { study: study.value.name, source });
  const isListed = ({ time_s }) => breaks.rows.some((row) => row.source === source && Math.abs(row.time_s - time_s) < SAME_S);
  const onAdd = (events) => (breaks.set([...breaks.rows, ...events.map(({ time_s }) => ({ source, time_s: Number(time_s.toFixed(4)) }))]), onClose());
  const list = (events) =>
    events.length
      ? html`<${LoudEvents} key=${source} events=${events} isListed=${isListed} onAdd=${onAdd} onClose=${onClose} />`
      : html`<${Empty} title="No event of this recording reached two sensors" text="Choose another, or lower the threshold." />`;
  return html`<${Dialog} title="Find the breaks among the loud events" width=${600} onClose=${onClose}>
    <p class="soft">A break is loud and reaches most sensors. Untick what was no break. Then give each its position, in the order in which you made them.</p>
    ${sources.length > 1 && html`<${Select} label="Recording" value=${source} options=${Object.fromEntries(sources.map((name) => [name, name]))} onChoose=${setSource} />`}
    <${Await} asked=${asked.isBusy ? {} : asked} what="Finding the events">${list}<//>
  <//>`;
}

export function BreakTable({ overview, layout, breaks, frame, onPick }) {
  const [isFinding, setFinding] = useState(false);
  const recording = Object.keys(overview.channels).length > 1 ? [{ name: "source", title: "Recording" }] : [];
  const columns = [...recording, { name: "time_s", title: "Time (s)", isNumber: true }, ...numberColumns(frame.columns)];
  const rows = breaks.rows.map(frame.shown);
  const unfinished = rows.filter((row) => !hasTime(row, layout) || !frame.isPlaced(row)).length;
  const strangers = overview.breaks.rows.filter(({ source }) => source && !Object.hasOwn(overview.channels, source)).length;
  return html`<${FileChoice} what="breaks at known positions" saved=${overview.breaks} offers=${overview.beside.positions} take=${breaks.take}>
      <button onClick=${() => setFinding(true)}>Find their times…</button>
    <//>
    ${strangers > 0 && html`<small>Not shown: ${counted(strangers, "break")} of recordings that are not in this study.</small>`}
    <${Table} kind="breaks" wall=${frame.wall} label="Breaks at known positions" columns=${columns} rows=${rows}
      onChange=${(changed) => breaks.set(changed.map(frame.stored))} onPasted=${breaks.replace} onPick=${onPick} />
    <${Note} text=${unfinished > 0 && `Not yet saved, for lack of a recording, a time or a position: ${counted(unfinished, "break")}. Type them, or click on the drawing.`} />
    ${isFinding && html`<${Finder} sources=${layout.sources} breaks=${breaks} onClose=${() => setFinding(false)} />`}`;
}
