// What the user has told the readers in this study. An answer that is taken back is asked for again.

import { useState } from "preact/hooks";
import { html } from "kit/html.js";
import { Action } from "kit/parts.js";
import { describeInput } from "kit/scale.js";
import { fields } from "kit/schema.js";
import { ownTexts } from "kit/setting.js";
import { change, study } from "kit/state.js";
import { QuestionDialog } from "./questions.js";

const without = (table, key) => Object.fromEntries(Object.entries(table).filter(([name]) => name !== key));
const isSetAside = (heading, renamed) => renamed === heading || renamed === "unused" || renamed.endsWith("_input");
const inWords = (renamed) => renamed.replace(" (-)", "").replaceAll("_", " ");

// Each as its words, and the changes that take it back.
function answersOf({ read, load }) {
  const keys = Object.keys(ownTexts.value).filter((key) => key.startsWith("read.") && key !== "read.columns");
  const value = (key) => `${ownTexts.value[key]} ${fields[key].unit ?? ""}`;
  const column = (heading, renamed) => `${heading}: ${isSetAside(heading, renamed) ? "left as it is" : inWords(renamed)}`;
  return [
    ...keys.map((key) => [`${fields[key].title}: ${value(key)}`, { [key]: null }]),
    ...Object.entries(read.columns).map(([heading, renamed]) => [column(heading, renamed), { "read.columns": without(read.columns, heading) }]),
    ...Object.entries(load.parametrics).map(([name, input]) => [describeInput(name, input), { "load.parametrics": without(load.parametrics, name) }]),
  ];
}

export function Answers({ survey }) {
  const [isEditing, setEditing] = useState(false);
  const answers = answersOf(study.value.recipe);
  const canEdit = survey?.parametrics && !survey.questions.some((each) => each.setting === "load.parametrics");
  if (!answers.length && !canEdit) return null;
  const line = ([words, changes]) => html`<li key=${words}><span>${words}</span><${Action} class="plain" aria-label=${`Undo ${words}`} work=${() => change(changes)}>Undo<//></li>`;
  return html`<section class="card stack">
    <h2>Your answers</h2>
    <small>They hold for every file of this study.</small>
    <ul class="files">${answers.map(line)}</ul>
    ${canEdit && html`<button onClick=${() => setEditing(true)}>Parametric inputs…</button>`}
    ${isEditing && canEdit && html`<${QuestionDialog} question=${survey.parametrics} survey=${survey} onClose=${() => setEditing(false)} />`}
  </section>`;
}
