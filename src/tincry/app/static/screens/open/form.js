// What the forms of all questions share.

import { useState } from "preact/hooks";
import { counted, fileName, html } from "kit/html.js";
import { Problem } from "kit/parts.js";
import { tell } from "kit/state.js";

export const answer = (question, changes) => tell("inputs/answer", { key: question.key, changes });

// What an earlier study answered to the same question.
export const earlier = (question, key) => question.before?.answer[key];

export const filesOf = ({ files }) => (files.length === 1 ? fileName(files[0]) : `${fileName(files[0])} and ${counted(files.length - 1, "other file")}`);

// `save` is given the values of the named fields. A question that is not needed is folded, unless it `isOpen`.
export function Form({ question, title, text, save, isOpen, action = "Save and read again", children }) {
  const [problem, setProblem] = useState("");
  const [isBusy, setBusy] = useState(false);
  function onSubmit(event) {
    event.preventDefault();
    setBusy(true);
    save(Object.fromEntries(new FormData(event.target))).then(question.onDone, (error) => setProblem(error.message)).finally(() => setBusy(false));
  }
  const form = html`<form class="stack" aria-label=${title} onSubmit=${onSubmit}>
    <p class="soft">${text}</p>
    ${children}
    <${Problem} text=${problem} />
    <div class="row">
      <button class="primary" disabled=${isBusy}>${action}</button>
      ${question.onDone && html`<button type="button" onClick=${question.onDone}>Cancel</button>`}
      ${question.before && html`<span class="soft">Filled in as you answered in “${question.before.study}”. Check that it holds here too.</span>`}
    </div>
  </form>`;
  if (question.is_needed || question.onDone) return html`<h3>${title}</h3>${form}`;
  return html`<details open=${Boolean(isOpen || question.before)}><summary><h3>${title}</h3> <span class="tag">Optional</span></summary>${form}</details>`;
}
