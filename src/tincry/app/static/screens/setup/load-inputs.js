// A number that is typed, and the scale of a parametric input.

import { useState } from "preact/hooks";
import { numberOf, shown } from "kit/cells.js";
import { html } from "kit/html.js";
import { toast } from "kit/parts.js";

// What an input may be: the column that it becomes, and that column's units in one of these.
const UNITS = { kN: ["load_n", 1e3], N: ["load_n", 1], mm: ["displacement_m", 1e-3] };
const tidy = (number) => Number(number.toPrecision(12));

// `onEnter` gets a number, or null for a blank.
export function NumberField({ value, onEnter, ...more }) {
  const [draft, setDraft] = useState(null);
  async function onChange({ target }) {
    const number = numberOf(target.value);
    if (typeof number === "string") return toast(`“${number}” is not a plain number. Write it like 12.5.`, "warn");
    await onEnter(number);
    setDraft(null);
  }
  const isWrong = typeof numberOf(draft) === "string";
  return html`<input class="number" inputmode="decimal" autocomplete="off" value=${draft ?? shown(value)} aria-invalid=${isWrong}
    onInput=${({ target }) => setDraft(target.value)} onChange=${onChange} ...${more} />`;
}

export function Scale({ input: { name, unit: volts, meaning, is_in_table: isInTable }, onSave, children }) {
  const [unit, setUnit] = useState(meaning?.name === "displacement_m" ? "mm" : Math.abs(meaning?.scale ?? (volts ? 1e3 : 1)) < 100 ? "N" : "kN");
  const title = html`<b>Input ${name}</b>`;
  if (isInTable) return html`<p>${title} <span class="soft">has its scale in the table of specimens.</span></p>`;
  if (meaning && !Object.values(UNITS).some(([column]) => column === meaning.name)) {
    return html`<p>${title} <span class="soft">is ${meaning.name}, as set under All settings.</span></p>`;
  }
  const [scale, zero] = [meaning?.scale, meaning?.offset].map((each) => each && tidy(each / UNITS[unit][1]));
  function save(newScale, newZero, newUnit) {
    const [column, size] = UNITS[newUnit];
    return onSave(name, newScale === null ? null : { name: column, scale: tidy(newScale * size), offset: tidy((newZero ?? 0) * size) });
  }
  const onUnit = ({ target }) => (setUnit(target.value), meaning && save(scale, zero, target.value));
  return html`<div class="row">
    ${title} <span>1${volts && ` ${volts}`} stands for</span>
    <${NumberField} aria-label=${`Scale of ${name}`} placeholder="not used" value=${scale} onEnter=${(number) => save(number, zero, unit)} />
    <select aria-label=${`Unit of ${name}`} value=${unit} onChange=${onUnit}>${Object.keys(UNITS).map((each) => html`<option>${each}</option>`)}</select>
    ${meaning && html`<span>and 0${volts && ` ${volts}`} for</span><${NumberField} aria-label=${`Zero of ${name}`} value=${zero} onEnter=${(number) => save(scale, number, unit)} /> ${unit}`}
    <small>in all recordings</small>${children}
  </div>`;
}
