// The tab Specimens: a row for each recording, and beside it what tincry makes of the rows.

import { useEffect, useRef, useState } from "preact/hooks";
import { shown } from "kit/cells.js";
import { choosePaths } from "kit/chooser.js";
import { Grid } from "kit/grid.js";
import { counted, figure, fileName, html, stylesheet } from "kit/html.js";
import { Action, Await, Empty, Note, toast, useAnswer } from "kit/parts.js";
import { ask } from "kit/server.js";
import { change, linkTo, settingOf, study, tell, whenSaved } from "kit/state.js";
import { AddColumn, RenameColumn } from "./specimens-columns.js";
import { Faults, Groups, Sizes } from "./specimens-side.js";

await stylesheet("./specimens.css", import.meta.url);

export const TABLE_ENDINGS = [".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"];
const ALWAYS_SHOWN = ["width_mm", "thickness_mm", "exclude"];
const LAST = ["load_offset_s", "load_file", "sensors", "exclude"];
const NAME = { name: "source", title: "Recording", isFixed: true };

export const NoRecordings = () =>
  html`<${Empty} title="There are no recordings yet" text="Add some, and they will show here."><a class="button primary" href=${linkTo("open")}>Go to Open</a><//>`;

function stressText({ is_excluded: isExcluded, fault, mpa_per_kn: factor, area_mm2: area, test }) {
  if (isExcluded) return "excluded";
  if (fault) return "⚠ no stress";
  return factor ? `${area ? `${figure(area)} mm²` : test.replace(" bending", "")}, ${figure(factor)} MPa per kN` : "no size";
}

// A blank cell shows the size for all, or the part of the name, that serves it.
function columnsOf({ names, standard }, headings, understood) {
  const fromNames = new Map(understood?.from_names);
  const isStandard = (name) => standard.some((each) => each.name === name);
  const own = [...new Set([...fromNames.keys(), ...headings])].filter((name) => !isStandard(name) && name !== NAME.name);
  const forAll = (name) => (name.endsWith("_mm") || name.endsWith("_mm2") || name === "test") && settingOf(`load.${name}`);
  const settings = standard
    .filter(({ name }) => headings.includes(name) || ALWAYS_SHOWN.includes(name))
    .map((each) => ({ ...each, isBlank: !headings.includes(each.name), hints: names.map(() => shown(forAll(each.name) || "")) }));
  return [
    NAME,
    ...settings.filter(({ name }) => !LAST.includes(name)),
    ...own.map((name) => ({ name, title: name, isOwn: true, hints: names.map((source) => fromNames.get(name)?.[source]) })),
    ...settings.filter(({ name }) => LAST.includes(name)),
    { name: " stress", title: "Understood as", isFixed: true, width: 225, hints: understood?.rows.map(stressText) },
  ];
}

function Sheet({ table, onReplaced }) {
  const { names } = table;
  // Each heading's cells, by recording.
  const [cells, setCells] = useState(() => new Map(table.cells));
  const [saves, setSaves] = useState(0);
  const [edition, setEdition] = useState(0);
  const [[row, column], setPick] = useState([0, 1]);
  const [dialog, setDialog] = useState(null);
  const now = useRef();
  now.current = cells;
  const { answer: understood } = useAnswer("specimens/understood", { study: study.value.name }, [saves, study.value.recipe]);
  const columns = columnsOf(table, [...cells.keys()], understood);
  const rows = names.map((source) => ({ source, ...Object.fromEntries([...cells].map(([heading, texts]) => [heading, texts[source]])) }));
  const own = columns.filter(({ name, isOwn }) => isOwn && cells.has(name)).map(({ name }) => name);

  // The page shows `changed` at once, and the server is told the `edit`. If that fails, the page shows what is saved.
  async function save(changed, edit) {
    setCells((now.current = changed));
    await tell("specimens/save", edit).catch((error) => (onReplaced(), Promise.reject(error)));
    setSaves((count) => count + 1);
  }
  const fill = (more) => save(new Map([...now.current, ...more.map(([heading, texts]) => [heading, { ...now.current.get(heading), ...texts }])]), { cells: more });

  function onChange(changed) {
    const newIn = (name) => changed.map((each) => [each.source, shown(each[name])]).filter(([source, text]) => text !== shown(now.current.get(name)?.[source]));
    const filled = columns.filter(({ name, isFixed }) => !isFixed && newIn(name).length);
    fill(filled.map(({ name }) => [name, Object.fromEntries(newIn(name))]));
  }

  async function onPaste(text, block, { top, left }) {
    if (block.length === 1 && block[0].length === 1) return false;
    const headings = columns.filter((each) => !each.isFixed).map(({ name }) => name);
    const found = await ask("specimens/paste", { study: study.value.name, text, headings, row: top, column: Math.max(left - 1, 0) });
    if (!found && left === 0) throw new Error("That block begins with none of the recordings' names. Click the cell where its first value belongs, and paste again.");
    if (!found) return false;
    await fill(found.cells);
    const lacking = names.filter((name) => !found.names.includes(name));
    const rest = lacking.length ? ` It has no row for ${lacking.slice(0, 5).join(", ")}${lacking.length > 5 ? " and others" : ""}.` : "";
    toast([`Pasted ${counted(found.cells.length, "column")} for ${counted(found.names.length, "recording")}.${rest}`, ...found.notes].join(" "), found.notes.length ? "bad" : "good");
    return true;
  }

  const add = (heading, texts = {}) => fill([[heading, texts]]);
  // The grid begins anew, as what it could undo was under other headings.
  const reshape = (changed, edit) => (setEdition(edition + 1), setPick([0, 1]), save(new Map(changed), edit));
  const without = (gone) => [...cells].filter(([heading]) => heading !== gone);
  const rename = (from, to) => reshape(without(to).map(([heading, texts]) => [heading === from ? to : heading, texts]), { renamed: { [from]: to } });
  const remove = (heading) => reshape(without(heading), { removed: [heading] });
  const isExcluded = understood?.rows.length ? understood.rows[row].is_excluded : rows[row].exclude;
  const toggle = () => add("exclude", { [names[row]]: isExcluded ? "" : "yes" });
  const close = () => setDialog(null);

  async function takeFile() {
    for (const path of await choosePaths({ title: "A table with a row for each specimen", endings: TABLE_ENDINGS })) {
      await tell("specimens/use_file", { path });
      onReplaced();
    }
  }

  return html`<div class="split specimens">
    <div class="stack">
      <p>Sizes give stresses; your own columns give groups. <span class="soft">Type, or paste from Excel: headings and names are matched.</span></p>
      <div class="row">
        <button onClick=${() => setDialog("add")}>Add a column…</button>
        <button disabled=${!own.length} onClick=${() => setDialog("rename")}>Rename or remove…</button>
        <button onClick=${toggle}>${isExcluded ? "Include" : "Exclude"} ${names[row]}</button>
        <span class="space"></span>
        <${Action} work=${takeFile}>Take the table from a file…<//>
      </div>
      ${table.file && settingOf("load.specimens") === table.file && html`<${Note} kind="" text=${`This is ${fileName(table.file)}. If you change a cell, the study keeps a copy of its own, and your file stays as it is.`} />`}
      ${table.others.length > 0 &&
      html`<div class="note warn">
        No recording is called ${table.others.join(", ")}, so ${table.others.length === 1 ? "its row is" : "their rows are"} not used.${" "}
        <${Action} class="plain" work=${() => save(cells, { drops_others: true }).then(onReplaced)}>Remove from the table<//>
      </div>`}
      <${Grid} key=${edition} label="Specimens" columns=${columns} rows=${rows} onChange=${onChange} onPaste=${onPaste} onPick=${(...at) => setPick(at)} />
      <${Faults} names=${names} understood=${understood} />
    </div>
    <aside class="stack" aria-label="How the table is understood">
      <${Sizes} names=${names} understood=${understood} />
      <${Groups} names=${names} understood=${understood} onColumn=${add} />
    </aside>
    ${dialog === "add" && html`<${AddColumn} columns=${columns} standard=${table.standard} onAdd=${add} onClose=${close} />`}
    ${dialog === "rename" &&
    html`<${RenameColumn} own=${own} picked=${columns[column]?.name} columns=${columns} standard=${table.standard} onRename=${rename} onRemove=${remove} onClose=${close} />`}
  </div>`;
}

function Loaded({ onReplaced }) {
  const [isSaved, setSaved] = useState(false);
  useEffect(() => void whenSaved().then(() => setSaved(true)), []);
  const asked = useAnswer("specimens/table", isSaved && { study: study.value.name });
  const forget = () => change({ "load.specimens": null }).then(onReplaced);
  return html`<${Await} asked=${asked} what="Reading the recordings">${(table) => html`<${Sheet} table=${table} onReplaced=${onReplaced} />`}<//>
    ${asked.problem && settingOf("load.specimens") && html`<div class="empty"><${Action} work=${forget}>Start with an empty table<//></div>`}`;
}

export default function Specimens() {
  const [edition, setEdition] = useState(0);
  return study.value.inputs.length ? html`<${Loaded} key=${edition} onReplaced=${() => setEdition(edition + 1)} />` : html`<${NoRecordings} />`;
}
