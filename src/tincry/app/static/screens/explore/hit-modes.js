// The scalogram, and over it the time at which each mode of the plate arrives from a distance.

import { signal } from "@preact/signals";
import { html } from "kit/html.js";
import { Problem, useAnswer } from "kit/parts.js";
import { remembered, study } from "kit/state.js";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Picture } from "./hit-picture.js";
import { PlateForm, describe } from "./hit-plate.js";
import * as plots from "./hit-plots.js";

const isOn = remembered("modes are shown", false);
// A run that is in no study has nowhere else to keep it.
const plateOfTab = remembered("plate", null);
// It serves the hits that have no distance of their own.
const lastDistance = signal(100);

function Sliders({ hit, distance, shift, isOwn, onChange }) {
  const farthest = Math.max(500, 100 * Math.ceil((2 * hit.distance_mm) / 100), isOwn ? 100 * Math.ceil(distance / 100) : 0);
  const onDistance = ({ target }) => target.valueAsNumber > 0 && onChange({ distance: (lastDistance.value = target.valueAsNumber) });
  const origin = isOwn ? html`<button class="plain" onClick=${() => onChange({ distance: undefined })}>Back to the event's</button>` : "From the event's place.";
  return html`<div class="sliders" onKeyDown=${(key) => key.stopPropagation()}>
    <span>Distance</span>
    <input type="range" min="1" max=${farthest} value=${distance} aria-label="Distance" onInput=${onDistance} />
    <label><input type="number" min="1" value=${Math.round(distance)} aria-label="Distance in mm" onChange=${onDistance} /> mm</label>
    <small class="origin">${hit.distance_mm === null ? "This hit has no located event, so set it yourself." : origin}</small>
    <span title="The fastest wave is drawn where the signal first leaves the noise. Shift the lines if that was missed.">Shift</span>
    <input type="range" min="-100" max="100" step="0.5" value=${shift} aria-label="Shift" onInput=${({ target }) => onChange({ shift: target.valueAsNumber })} />
    <span>${shift} µs</span>
  </div>`;
}

export function Scalogram({ run, hit, isWanted }) {
  const [own, setOwn] = useState({});
  const [isEditing, setEditing] = useState(false);
  const known = useAnswer("event/plate", isOn.value && { study: study.value?.name ?? "" });
  const plate = isOn.value ? (study.value ? known.answer?.plate : plateOfTab.value) : null;
  const image = useAnswer("event/scalogram", isWanted && { run, row: hit.row, is_fine: Boolean(plate) });
  const modes = useAnswer("event/modes", isWanted && plate && { run, row: hit.row, plate });
  const { distance: set, shift = 0 } = own.row === hit.row ? own : {};
  const distance = set ?? hit.distance_mm ?? lastDistance.value;
  const figure = useMemo(() => {
    if (image.answer?.row !== hit.row) return null;
    const plain = plots.scalogram(hit, image.answer.image);
    return plate && modes.answer?.row === hit.row ? plots.withModes(plain, modes.answer, distance, shift * hit.per_us) : plain;
  }, [image.answer, modes.answer, hit.row, plate, distance, shift]);
  // The sliders may come to lie under the panel's edge.
  const [controls, isTouched] = [useRef(), useRef(false)];
  useEffect(() => void (plate && isTouched.current && controls.current.scrollIntoView({ block: "nearest" })), [plate]);
  const onToggle = () => ((isTouched.current = true), (isOn.value = !isOn.value));
  const onSaved = (saved) => ((plateOfTab.value = saved), setEditing(false), known.again());
  const onCancel = () => (setEditing(false), (isOn.value = Boolean(plate)));
  const needsPlate = isOn.value && known.answer && (isEditing || (!plate && !known.isBusy));
  return html`
    <${Picture} name="scalogram ${plate ? "with-modes" : ""}" label="scalogram" figure=${figure} problem=${image.problem} />
    <div class="modes" ref=${controls}>
      <div class="row">
        <label><input type="checkbox" checked=${isOn.value} onChange=${onToggle} /> Dispersion curves</label>
        ${plate && html`<button class="plain" title="Change the plate" onClick=${() => setEditing(true)}>${describe(plate)}</button>`}
        ${plate && modes.isBusy && html`<small role="status"><span class="spinner"></span> Working them out…</small>`}
      </div>
      ${isOn.value && html`<${Problem} text=${known.problem ?? modes.problem} />`}
      ${plate && html`<${Sliders} hit=${hit} distance=${distance} shift=${shift} isOwn=${set !== undefined} onChange=${(change) => setOwn({ row: hit.row, distance: set, shift, ...change })} />`}
      ${needsPlate && html`<${PlateForm} question=${{ run, row: hit.row }} plate=${plate} materials=${known.answer} onSaved=${onSaved} onCancel=${onCancel} />`}
    </div>`;
}
