// A list to choose one thing from. Its entries are radio buttons, so the arrow keys move through it.

import { html } from "kit/html.js";

// Each entry has a `name`, a `title` and a `group`.
export function Menu({ label, entries, chosen, onChoose }) {
  const entry = ({ name, title }) => html`<label key=${name}><input type="radio" name=${label} checked=${name === chosen} onChange=${() => onChoose(name)} />${title}</label>`;
  const groups = [...new Set(entries.map((each) => each.group))];
  return html`<div class="card menu" role="radiogroup" aria-label=${label}>
    ${groups.map((group) => html`<h3>${group}</h3>${entries.filter((each) => each.group === group).map(entry)}`)}
  </div>`;
}
