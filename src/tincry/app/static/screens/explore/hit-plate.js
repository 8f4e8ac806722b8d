// The form in which the user describes the plate, once for a study.

import { html } from "kit/html.js";
import { Dialog, Field, Problem } from "kit/parts.js";
import { ask } from "kit/server.js";
import { study, tell } from "kit/state.js";
import { useState } from "preact/hooks";

const NEW_PLATE = { thickness_mm: "", material: "steel", longitudinal_m_per_s: "", shear_m_per_s: "", layup: "[0]", direction_deg: 0 };
const titled = (name) => name[0].toUpperCase() + name.slice(1);

export const describe = ({ thickness_mm: thickness, material }) => (material === "other" ? `Plate of ${thickness} mm` : `${thickness} mm of ${material}`);

export function PlateForm({ question, plate, materials: { speeds, fibres }, onSaved, onCancel }) {
  const [draft, setDraft] = useState(plate ?? NEW_PLATE);
  const [state, setState] = useState({});
  const hasFibres = fibres.includes(draft.material);
  const [longitudinal, shear] = speeds[draft.material] ?? [draft.longitudinal_m_per_s, draft.shear_m_per_s];
  const shown = { ...draft, longitudinal_m_per_s: longitudinal, shear_m_per_s: shear };
  // A speed that is typed in is no longer that of the listed material.
  const onInput = ({ target: { name, value } }) => setDraft({ ...(name.endsWith("_m_per_s") ? { ...shown, material: "other" } : draft), [name]: value });
  const number = (name, limits) => html`<input type="number" step="any" required name=${name} value=${shown[name]} onInput=${onInput} ...${limits} />`;
  async function onSubmit(submitted) {
    submitted.preventDefault();
    setState({ isBusy: true });
    try {
      // One whose curves cannot be worked out is not kept.
      await ask("event/modes", { ...question, plate: draft });
      if (study.value) await tell("event/keep_plate", { plate: draft });
      onSaved(draft);
    } catch (error) {
      setState({ problem: error.message });
    }
  }
  return html`<${Dialog} title="The plate" onClose=${onCancel} width=${440}>
    <form class="stack" onSubmit=${onSubmit} onKeyDown=${(key) => key.stopPropagation()}>
      <p class="soft">Its thickness and material decide how fast each mode travels at each frequency. The listed materials have typical values.</p>
      <${Field} label="Thickness (mm)">${number("thickness_mm", { min: 0.01, max: 499 })}<//>
      <${Field} label="Material">
        <select name="material" value=${draft.material} onChange=${onInput}>
          ${[...Object.keys(speeds), ...fibres].map((each) => html`<option value=${each}>${titled(each)}</option>`)}
          <option value="other">Other, by its speeds</option>
        </select>
      <//>
      ${hasFibres ? html`
        <${Field} label="Lay-up" hint="The angles of the plies, such as [0/90]2s or [0/+-45/90]s. A board is [0].">
          <input name="layup" required value=${draft.layup} onInput=${onInput} />
        <//>
        <${Field} label="Direction of travel (°)" hint="From the source to the sensor, against the fibres at 0°.">${number("direction_deg")}<//>` : html`
        <${Field} label="Longitudinal speed (m/s)">${number("longitudinal_m_per_s", { min: 20 })}<//>
        <${Field} label="Shear speed (m/s)">${number("shear_m_per_s", { min: 20 })}<//>`}
      <${Problem} text=${state.problem} />
      <div class="row">
        <button class="primary" disabled=${state.isBusy}>${state.isBusy && html`<span class="spinner"></span> `}Draw the curves</button>
        <button type="button" onClick=${onCancel}>Cancel</button>
      </div>
    </form>
  <//>`;
}
