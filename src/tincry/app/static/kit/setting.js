// The field of one setting. All that it knows comes from the recipe's schema, and what is entered is saved at once.

import { computed, effect, signal } from "@preact/signals";
import { useId, useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { fileName, html } from "kit/html.js";
import { fields } from "kit/schema.js";
import { ask, latest } from "kit/server.js";
import { change, settingOf, study, tell } from "kit/state.js";
import { Worded } from "kit/wording.js";

const WORDS = { auto: "Automatic", true: "Yes", false: "No", "": "None" };

// Of the settings that differ from their defaults, as people type them.
export const ownTexts = signal({});
const readTexts = latest(async () => (ownTexts.value = study.peek() ? await ask("settings/texts", { study: study.peek().name }) : {}));
const savedRecipe = computed(() => JSON.stringify(study.value?.recipe));
effect(() => void (savedRecipe.value, readTexts()));

let lastSaving;

// Before work is started. A field that was refused, and would silently be left out, gets the focus.
export async function areSettingsSaved() {
  await lastSaving;
  await new Promise((drawn) => setTimeout(drawn));
  const refused = document.querySelector('.setting [aria-invalid="true"]');
  refused?.focus();
  return !refused;
}

function Typed({ name, field, save, ...more }) {
  const [draft, setDraft] = useState(null);
  const enter = (text) => tell("settings/enter", { key: name, text }).then(readTexts).then(() => setDraft((now) => (now === text ? null : now)));
  const shared = {
    value: draft ?? ownTexts.value[name] ?? "",
    placeholder: field.default === "auto" ? "automatic" : field.default_text,
    onInput: ({ target }) => setDraft(target.value),
    onChange: ({ target }) => save(enter(target.value)),
    ...more,
  };
  return field.kind === "table" ? html`<textarea rows="2" spellcheck=${false} ...${shared}></textarea>` : html`<input autocomplete="off" ...${shared} />`;
}

function Choice({ field, value, set, ...more }) {
  const onChange = ({ target }) => set(field.choices[target.selectedIndex]);
  return html`<select ...${more} onChange=${onChange}>${field.choices.map((each) => html`<option value=${String(each)} selected=${each === value}>${WORDS[each] ?? each}</option>`)}</select>`;
}

function Choices({ field, value, set, id }) {
  const chosen = Array.isArray(value) ? value : [];
  const toggle = (name) => set(field.choices.filter((each) => chosen.includes(each) !== (each === name)));
  return html`<div class="row" id=${id} role="group" aria-label=${field.title}>
    ${field.choices.map((each) => html`<label><input type="checkbox" checked=${chosen.includes(each)} onChange=${() => toggle(each)} /> ${each}</label>`)}
  </div>`;
}

function Path({ field, value, set, id }) {
  const choose = async () => (await choosePaths({ title: field.title, folders: true })).forEach(set);
  return html`<div class="row"><button type="button" id=${id} onClick=${choose}>Choose…</button><span class="soft" title=${value}>${value ? fileName(value) : "None"}</span></div>`;
}

export function Setting({ name, hint = fields[name].hint }) {
  const [field, value, id] = [fields[name], settingOf(name), useId()];
  const [problem, setProblem] = useState("");
  const save = (saving) => (lastSaving = saving.then(() => setProblem(""), (error) => setProblem(error.message)));
  const set = (given) => save(change({ [name]: given }));
  const [resets, setResets] = useState(0);
  const reset = () => set(null).then(() => setResets(resets + 1));
  const isOwn = JSON.stringify(value) !== JSON.stringify(field.default);
  const controls = {
    switch: () => html`<input type="checkbox" id=${id} checked=${value} onChange=${({ target }) => set(target.checked)} />`,
    choice: () => html`<${Choice} id=${id} field=${field} value=${value} set=${set} />`,
    choices: () => html`<${Choices} id=${id} field=${field} value=${value} set=${set} />`,
    path: () => html`<${Path} id=${id} field=${field} value=${value} set=${set} />`,
    typed: () => html`<${Typed} key=${resets} id=${id} name=${name} field=${field} save=${save} aria-invalid=${Boolean(problem)} />`,
  };
  const control = (controls[field.kind] ?? controls.typed)();
  return html`<div class="field setting" data-setting=${name}>
    <div class="title">
      ${field.kind === "switch" && control}
      <label for=${id}>${field.title}${field.unit && ` (${field.unit})`}</label>
      ${(isOwn || problem) && html`<button type="button" class="plain" title="Back to the default" onClick=${reset}>Reset</button>`}
    </div>
    ${field.kind !== "switch" && control}
    ${problem ? html`<small class="problem" role="alert"><${Worded} text=${problem} /></small>` : hint && html`<small>${hint}</small>`}
  </div>`;
}
