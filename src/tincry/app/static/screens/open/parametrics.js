// The instrument's slow inputs, which hold volts until they are given a meaning and a scale.

import { useState } from "preact/hooks";
import { figure, html } from "kit/html.js";
import { settingOf } from "kit/state.js";
import { Form, answer, earlier } from "./form.js";

// With the unit in which each is typed, and its size in the SI unit.
const KINDS = {
  load_n: { title: "Load", unit: "kN", size: 1e3 },
  displacement_m: { title: "Displacement", unit: "mm", size: 1e-3 },
  strain: { title: "Strain", unit: "%", size: 1e-2 },
  stress_pa: { title: "Stress", unit: "MPa", size: 1e6 },
};
// A table's input states no unit, and mostly holds newtons already.
const UNSCALED = { ...KINDS, load_n: { title: "Load", unit: "N", size: 1 } };
const kindOf = (name, input) => (input?.is_volts ? KINDS : UNSCALED)[name] ?? { title: name, unit: "", size: 1 };
const tidy = (number) => Number(number.toPrecision(12));

export const describeInput = (input, { name, scale }) => `${kindOf(name).title}: ${input.toUpperCase()} × ${figure(scale / kindOf(name).size)} ${kindOf(name).unit}`;

const scaled = ({ name, scale, offset }, factor) => ({ name, scale: tidy(scale * factor), offset: tidy(offset * factor) });
const typedOf = (input, saved) => (saved ? scaled(saved, 1 / kindOf(saved.name, input).size) : { name: "", scale: input.is_volts ? "" : 1, offset: 0 });

function Course({ input: { course, low, high, source } }) {
  const points = course.map((value, at) => `${(at * 150) / course.length},${33 - (32 * (value - low)) / (high - low || 1)}`);
  return html`<svg class="course" viewBox="0 0 150 34" role="img" aria-label=${`Its course in ${source}`}><polyline points=${points.join(" ")} /></svg>`;
}

function Row({ input, typed, onChange }) {
  const [label, { unit }, volt] = [input.name.toUpperCase(), kindOf(typed.name, input), input.is_volts ? "V" : ""];
  const field = (key) => html`<input type="number" step="any" required aria-label=${`${key} of ${label}`} defaultValue=${typed[key]}
    onInput=${({ target }) => onChange({ [key]: target.value })} />`;
  const ends = [input.low, input.high].map((volts) => volts * typed.scale + Number(typed.offset)).sort((first, second) => first - second);
  const option = (name) => html`<option value=${name} selected=${name === typed.name}>${name ? kindOf(name).title : "Not used"}</option>`;
  return html`<tr>
    <th scope="row">${label}</th>
    <td><${Course} input=${input} /></td>
    <td class="number">${figure(input.low, 3)} to ${figure(input.high, 3)} ${volt}</td>
    <td><select aria-label=${`${label} holds`} onChange=${({ target }) => onChange({ name: target.value })}>${[...new Set(["", ...Object.keys(KINDS), typed.name])].map(option)}</select></td>
    <td>${typed.name && html`${field("scale")} ${unit}${volt && "/V"}`}</td>
    <td>${typed.name && html`${field("offset")} ${unit}`}</td>
    <td class="number">${typed.name && typed.scale !== "" && `${figure(ends[0], 3)} to ${figure(ends[1], 3)} ${unit}`}</td>
  </tr>`;
}

export function Parametrics({ question }) {
  const { inputs } = question.form;
  const saved = earlier(question, "load.parametrics") ?? settingOf("load.parametrics");
  const [typed, setTyped] = useState(() => Object.fromEntries(inputs.map((each) => [each.name, typedOf(each, saved[each.name])])));
  const inSi = (input) => [input.name, scaled(typed[input.name], kindOf(typed[input.name].name, input).size)];
  const used = inputs.map(inSi).filter(([, each]) => each.name);
  const save = async () => {
    if (new Set(used.map(([, each]) => each.name)).size < used.length) throw new Error("Two inputs cannot be the same thing. Set one of them to “Not used”.");
    if (used.some(([, each]) => each.scale === 0)) throw new Error("A scale cannot be 0.");
    await answer(question, { "load.parametrics": Object.fromEntries(used) });
  };
  const row = (input) => html`<${Row} input=${input} typed=${typed[input.name]} onChange=${(more) => setTyped({ ...typed, [input.name]: { ...typed[input.name], ...more } })} />`;
  const scaleHint = inputs[0].is_volts ? "The scale is that of the testing machine's output: 10 V for 50 kN is 5 kN/V." : "The file states no unit for them.";
  const text = `The instrument recorded these beside the hits, here in ${inputs[0].source}. ${scaleHint}`;
  // An input that nothing is plugged into wanders by a few millivolts.
  const isAlive = inputs.some(({ low, high }) => high - low > 0.1);
  return html`<${Form} question=${question} title="Is a parametric input the load?" text=${text} save=${save} isOpen=${isAlive} action="Save">
    <table class="list inputs">
      <thead><tr><th>Input</th><th>Over the test</th><th class="number">Recorded</th><th>It is</th><th>Scale</th><th>Offset</th><th class="number">Which gives</th></tr></thead>
      <tbody>${inputs.map(row)}</tbody>
    </table>
  <//>`;
}
