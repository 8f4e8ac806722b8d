// The instrument's slow inputs, which hold volts until they are given a meaning and a scale.

import { useState } from "preact/hooks";
import { figure, html } from "kit/html.js";
import { Scale, scaledRange } from "kit/scale.js";
import { settingOf } from "kit/state.js";
import { Form, answer, earlier } from "./form.js";

function Course({ input: { course, low, high, source } }) {
  const points = course.map((value, at) => `${(at * 150) / course.length},${33 - (32 * (value - low)) / (high - low || 1)}`);
  return html`<svg class="course" viewBox="0 0 150 34" role="img" aria-label=${`Its course in ${source}`}><polyline points=${points.join(" ")} /></svg>`;
}

function Row({ input, meaning, onChange }) {
  return html`<tr>
    <th scope="row">${input.name.toUpperCase()}</th>
    <td><${Course} input=${input} /></td>
    <td class="number">${figure(input.low, 3)} to ${figure(input.high, 3)} ${input.is_volts && "V"}${meaning && html`<br /><b>${scaledRange([input.low, input.high], meaning)}</b>`}</td>
    <td><${Scale} name=${input.name} isVolts=${input.is_volts} meaning=${meaning} onChange=${onChange} /></td>
  </tr>`;
}

export function Parametrics({ question }) {
  const { inputs } = question.form;
  const saved = earlier(question, "load.parametrics") ?? settingOf("load.parametrics");
  const [meanings, setMeanings] = useState(saved);
  const used = inputs.map(({ name }) => [name, meanings[name]]).filter(([, each]) => each);
  const save = async () => {
    if (!used.length && !Object.keys(saved).length) throw new Error("Type a scale first, or go on without one.");
    if (new Set(used.map(([, each]) => each.name)).size < used.length) throw new Error("Two inputs cannot be the same thing. Leave the scale of one blank.");
    if (used.some(([, each]) => each.scale === 0)) throw new Error("A scale cannot be 0.");
    await answer(question, { "load.parametrics": Object.fromEntries(used) });
  };
  const row = (input) => html`<${Row} input=${input} meaning=${meanings[input.name]} onChange=${(meaning) => setMeanings({ ...meanings, [input.name]: meaning })} />`;
  const scaleHint = inputs[0].is_volts ? "The scale is that of the testing machine's output: if 10 V are 50 kN, 1 V is 5 kN." : "The file states no unit: for an input that is in newtons already, type 1.";
  const text = `The instrument recorded these beside the hits, here in ${inputs[0].source}. ${scaleHint}`;
  // An input that nothing is plugged into wanders by a few millivolts.
  const isAlive = inputs.some(({ low, high }) => high - low > 0.1);
  return html`<${Form} question=${question} title="Is a parametric input the load?" text=${text} save=${save} isOpen=${isAlive} action="Save">
    <table class="list inputs">
      <thead><tr><th>Input</th><th>Over the test</th><th class="number">Recorded</th><th>Scale</th></tr></thead>
      <tbody>${inputs.map(row)}</tbody>
    </table>
  <//>`;
}
