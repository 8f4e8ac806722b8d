// The tables of a run, its methods paragraph, and its other files.

import { figure, fileSize, html } from "kit/html.js";
import { Await, Note, toast, useAnswer } from "kit/parts.js";
import { addressOf } from "kit/server.js";
import { remembered } from "kit/state.js";
import { Menu } from "./menu.js";

const WORKBOOK = "tables/results.xlsx";
const FILES = {
  [WORKBOOK]: ["All tables", "An Excel workbook with a sheet for each table."],
  "hits.csv": ["Hits", "A row for each hit. Each column's name ends in its unit."],
  "events.csv": ["Events", "A row for each event, with its place if it has one."],
  "model.tincry": ["Model", "To label another test in the same way, under Teach."],
  "recipe.toml": ["Settings", "With this as a supplement, a reader can repeat the run."],
  "figures/specimen-map.html": ["Map to turn", "The specimen and its events, to turn in a browser."],
};
// No table has such a name.
const [METHODS, DOWNLOADS] = [" methods", " files"];
const chosen = remembered("publish.table", null);

export const FileLink = ({ run, name, children, ...more }) => html`<a class="button" download href=${addressOf("publish/file", { run, name })} ...${more}>${children}</a>`;

const titleOf = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");
const shown = (value) => (typeof value === "number" ? figure(value, Math.abs(value) < 1e4 ? 4 : 7) : String(value ?? ""));

function Rows({ headings, rows, is_cut: isCut }) {
  const kinds = headings.map((_, column) => (rows.some((row) => typeof row[column] === "number") ? "number" : "text"));
  return html`<div class="rows" tabindex="0" role="region" aria-label="The table"><table class="list">
      <thead><tr>${headings.map((heading, column) => html`<th class=${kinds[column]}>${heading}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${kinds.map((kind, column) => html`<td class=${kind}>${shown(row[column])}</td>`)}</tr>`)}</tbody>
    </table></div>
    <small>The files hold every digit.</small>
    <${Note} text=${isCut && `These are the first ${rows.length} rows. The files have all.`} />`;
}

function Table({ run, name, caption, bytes }) {
  return html`<div class="row">
      <h2 class="space">${titleOf(name)}</h2>
      <${FileLink} run=${run} name="tables/${name}.csv">Download CSV<//>
      ${bytes[`tables/${name}.tex`] && html`<${FileLink} run=${run} name="tables/${name}.tex">Download LaTeX<//>`}
      <${FileLink} run=${run} name=${WORKBOOK} class="button primary">Download all tables for Excel<//>
    </div>
    <p>${caption}</p>
    <${Await} asked=${useAnswer("publish/table", { run, name })} what="Reading the table">${(answer) => html`<${Rows} ...${answer} />`}<//>`;
}

function Methods({ run, text }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  return html`<div class="row">
      <h2 class="space">Methods paragraph</h2>
      <${FileLink} run=${run} name="methods.txt">Download<//><button class="primary" onClick=${copy}>Copy</button>
    </div>
    <p class="soft">What this run did, to paste into a paper. Add your specimens, sensors and instrument, and delete the steps that you do not use.</p>
    <p class="methods">${text}</p>`;
}

function Files({ run, bytes }) {
  const row = ([name, [title, text]]) => html`<tr>
    <td><b>${title}</b></td><td>${text}</td><td class="number soft">${fileSize(bytes[name])}</td>
    <td class="number"><${FileLink} run=${run} name=${name} aria-label="Download ${title.toLowerCase()}">Download<//></td>
  </tr>`;
  return html`<h2>Hits, events and model</h2>
    <table class="list"><tbody>${Object.entries(FILES).filter(([name]) => name in bytes).map(row)}</tbody></table>
    <p class="soft">They are also in the run's folder, ${run}</p>`;
}

function Contents({ run, tables, bytes, methods }) {
  const groupOf = (name) => (bytes[`tables/${name}.tex`] ? "Tables of the report" : "For your own scripts");
  const entries = [
    { name: DOWNLOADS, title: "Hits, events and model", group: "The whole run" },
    ...(methods ? [{ name: METHODS, title: "Methods paragraph", group: "The whole run" }] : []),
    ...tables.map(({ name }) => ({ name, title: titleOf(name), group: groupOf(name) })),
  ];
  const name = entries.some((each) => each.name === chosen.value) ? chosen.value : (tables[0]?.name ?? DOWNLOADS);
  const table = tables.find((each) => each.name === name);
  return html`<div class="split">
    <${Menu} label="Tables" entries=${entries} chosen=${name} onChoose=${(next) => (chosen.value = next)} />
    <div class="card stack">
      ${table && html`<${Table} key=${name} run=${run} bytes=${bytes} ...${table} />`}
      ${name === METHODS && html`<${Methods} run=${run} text=${methods} />`}
      ${name === DOWNLOADS && html`<${Files} run=${run} bytes=${bytes} />`}
    </div>
  </div>`;
}

// New names of clusters reach the files a moment after they were given, and those are then read again.
export const useContents = (run) => useAnswer("publish/contents", { run }, useAnswer("explore/report_news", { run }).isBusy);

export default function Tables({ run }) {
  return html`<${Await} asked=${useContents(run)} what="Reading the tables">${(answer) => html`<${Contents} key=${answer.stamp} run=${run} ...${answer} />`}<//>`;
}
