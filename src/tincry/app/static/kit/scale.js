// What one of the instrument's parametric inputs stands for.

import { useState } from "preact/hooks";
import { figure, html } from "kit/html.js";
import { NumberField } from "kit/number.js";

// Each with the column that the input becomes, and that column's SI units in one of it.
const UNITS = {
  kN: { column: "load_n", size: 1e3, of: "load" },
  N: { column: "load_n", size: 1, of: "load" },
  mm: { column: "displacement_m", size: 1e-3, of: "displacement" },
  "%": { column: "strain", size: 1e-2, of: "strain" },
  MPa: { column: "stress_pa", size: 1e6, of: "stress" },
};
const tidy = (number) => Number(number.toPrecision(12));
const unitOf = ({ name, scale }) => (name === "load_n" && Math.abs(scale) < 100 ? "N" : Object.keys(UNITS).find((unit) => UNITS[unit].column === name));

// What the `readings` come to, as in "0 to 12.5 kN".
export function scaledRange(readings, meaning) {
  const unit = unitOf(meaning);
  const ends = readings.map((each) => (each * meaning.scale + meaning.offset) / (UNITS[unit]?.size ?? 1)).sort((first, second) => first - second);
  return `${ends.map((each) => figure(each, 3)).join(" to ")} ${unit ?? ""}`;
}

export function describeInput(name, meaning) {
  const unit = unitOf(meaning);
  return `${name.toUpperCase()} × ${figure(meaning.scale / (UNITS[unit]?.size ?? 1))} ${unit ? `${unit} of ${UNITS[unit].of}` : meaning.name}`;
}

// `meaning` is the input's entry in `load.parametrics`, and `onChange` gets the new one, or null if it is not used.
export function Scale({ name, isVolts, meaning, onChange }) {
  // A table's input states no unit, and mostly holds newtons already.
  const [unit, setUnit] = useState((meaning && unitOf(meaning)) ?? (isVolts ? "kN" : "N"));
  if (meaning && !unitOf(meaning)) return html`<span class="soft">It is ${meaning.name}, as set under All settings.</span>`;
  const [scale, zero] = [meaning?.scale, meaning?.offset].map((each) => each && tidy(each / UNITS[unit].size));
  function save(newScale, newZero, newUnit) {
    const { column, size } = UNITS[newUnit];
    return onChange(newScale === null ? null : { name: column, scale: tidy(newScale * size), offset: tidy((newZero ?? 0) * size) });
  }
  const onUnit = ({ target }) => (setUnit(target.value), meaning && save(scale, zero, target.value));
  const option = ([each, { of }]) => html`<option value=${each}>${each} of ${of}</option>`;
  return html`<span class="row">
    <span>${isVolts ? "1 V" : "A reading of 1"} is</span>
    <${NumberField} aria-label=${`Scale of ${name}`} placeholder="not used" value=${scale} onEnter=${(number) => save(number, zero, unit)} />
    <select aria-label=${`Unit of ${name}`} value=${unit} onChange=${onUnit}>${Object.entries(UNITS).map(option)}</select>
    ${meaning && html`<span>plus</span><${NumberField} aria-label=${`Zero of ${name}`} value=${zero} onEnter=${(number) => save(scale, number, unit)} /> ${unit}`}
  </span>`;
}
