// A table's headings, each with its values and the column and unit that it becomes.

import { useState } from "preact/hooks";
import { html } from "kit/html.js";
import { tell } from "kit/state.js";
import { Form, earlier, filesOf } from "./form.js";

const asRead = ({ meanings, units }) => meanings.map(({ column }, at) => ({ column, unit: units[at] }));
const unitsOf = (table, column) => table.choices.find((each) => each.column === column)?.units ?? [];
const isSame = (first, second) => first.column === second.column && first.unit === second.unit;

// The only unit that the column can have, or the one that the heading states in brackets.
function plainUnit(table, heading, column) {
  const [units, stated] = [unitsOf(table, column), heading.match(/[([]\s*(.+?)\s*[)\]]/)?.[1]];
  return units.length === 1 ? units[0] : (units.find((each) => each === stated) ?? "");
}

// Two headings cannot be one column, so the other gives way.
const assigned = (table, rows, at, row) =>
  rows.map((each, index) => (index === at ? row : row.column && each.column === row.column && !table.fixed[index] ? { column: "", unit: "" } : each));

function save(table, rows, isAsked) {
  const read = asRead(table);
  const answered = table.meanings.map(({ heading }, at) => [heading, [rows[at].column, rows[at].unit]]).filter((_, at) => isAsked(at) || !isSame(rows[at], read[at]));
  return tell("inputs/assign", { meanings: table.meanings, is_curve: table.is_curve, answers: Object.fromEntries(answered) });
}

function Row({ table, at, row, isAsked, isOpenQuestion, onChange }) {
  const { heading, values, is_carried: isCarried, unit: readUnit } = table.meanings[at];
  const [units, isChanged] = [unitsOf(table, row.column), !isSame(row, asRead(table)[at])];
  const keepsRest = table.meanings[at].column ? table.meanings.some((each) => each.is_carried) : isCarried;
  const option = (each) => html`<option value=${each.column} selected=${each.column === row.column}>${each.title}</option>`;
  const group = (name) => html`<optgroup label=${name}>${table.choices.filter((each) => each.group === name).map(option)}</optgroup>`;
  const pickColumn = ({ target }) => onChange({ column: target.value, unit: plainUnit(table, heading, target.value) });
  return html`<tr class=${isAsked || isChanged ? "asked" : row.column ? "" : "soft"}>
    <th scope="row">${heading || `Column ${at + 1}`}</th>
    <td class="values">${values.join("  ·  ")}</td>
    <td>
      <select aria-label=${`${heading} holds`} disabled=${table.fixed[at]} onChange=${pickColumn}>
        <option value="" selected=${!row.column}>${keepsRest ? "Carried along as it is" : isOpenQuestion ? "None of these" : "Not used"}</option>
        ${[...new Set(table.choices.map((each) => each.group))].map(group)}
      </select>
    </td>
    <td>
      ${table.fixed[at] ? readUnit : units.length > 0 && html`<select aria-label=${`Unit of ${heading}`} required=${Boolean(isAsked || isChanged)}
        onChange=${({ target }) => onChange({ ...row, unit: target.value })}>
        ${!row.unit && html`<option value="" selected>${isAsked || isChanged ? "Which unit?" : "not stated"}</option>`}
        ${units.map((each) => html`<option selected=${each === row.unit}>${each}</option>`)}
      </select>`}
    </td>
  </tr>`;
}

function Headings({ table, rows, setRows, shown, isAsked }) {
  const row = (at) => html`<${Row} key=${at} table=${table} at=${at} row=${rows[at]} isAsked=${isAsked?.(at)} isOpenQuestion=${Boolean(isAsked)}
    onChange=${(changed) => setRows(assigned(table, rows, at, changed))} />`;
  return html`<table class="list headings">
    <thead><tr><th>Heading in the file</th><th>Some of its values</th><th>Read as</th><th>Unit</th></tr></thead>
    <tbody>${(shown ?? [...rows.keys()]).map(row)}</tbody>
  </table>`;
}

// What tincry would guess, or better what was answered for the same headings before. A unit is never guessed.
function proposed(question) {
  const table = question.form;
  return table.meanings.reduce((rows, { heading }, at) => {
    const [column, unit] = earlier(question, heading.toLowerCase()) ?? [table.guesses[heading], plainUnit(table, heading, table.guesses[heading])];
    return column === undefined ? rows : assigned(table, rows, at, { column, unit });
  }, asRead(table));
}

export function Columns({ question }) {
  const table = question.form;
  const [rows, setRows] = useState(() => proposed(question));
  const isInDoubt = ({ heading, is_unsure: isUnsure }) => isUnsure || Object.hasOwn(table.guesses, heading) || Boolean(earlier(question, heading.toLowerCase()));
  const isAsked = (at) => isInDoubt(table.meanings[at]);
  const asked = [...rows.keys()].filter(isAsked);
  const isMostlyKnown = rows.filter((each, at) => each.column && !isAsked(at)).length > 2;
  const [showsAll, setShowsAll] = useState(!asked.length || !isMostlyKnown);
  const named = asked.map((at) => `“${table.meanings[at].heading}”`).join(" and ");
  const title = isMostlyKnown && [1, 2].includes(asked.length) ? `What ${asked.length > 1 ? "are" : "is"} ${named}?` : "What do the columns hold?";
  const lacks = table.is_curve ? "A load curve needs a time, and a load or a stress." : "A table of hits needs two measures, such as time and amplitude. A signal needs its channels.";
  const text = `In ${filesOf(question)}. ${isMostlyKnown ? "tincry understood the other columns, but does not guess at these." : lacks}`;
  return html`<${Form} question=${question} title=${title} text=${text} isOpen save=${() => save(table, rows, isAsked)}>
    <${Headings} table=${table} rows=${rows} setRows=${setRows} shown=${showsAll ? null : asked} isAsked=${isAsked} />
    ${!showsAll && html`<button type="button" class="plain" onClick=${() => setShowsAll(true)}>Show all ${rows.length} columns</button>`}
  <//>`;
}

// Of a table that was read.
export function Understood({ table }) {
  const [rows, setRows] = useState(asRead(table));
  const isChanged = rows.some((each, at) => !isSame(each, asRead(table)[at]));
  const onSubmit = (event) => (event.preventDefault(), save(table, rows, () => false));
  return html`<form onSubmit=${onSubmit}>
    <${Headings} table=${table} rows=${rows} setRows=${setRows} />
    ${isChanged && html`<div class="row saving">
      <button class="primary">Save and read again</button><button type="button" onClick=${() => setRows(asRead(table))}>Cancel</button>
      <span class="soft">It holds for these headings in every file of the study.</span>
    </div>`}
  </form>`;
}
