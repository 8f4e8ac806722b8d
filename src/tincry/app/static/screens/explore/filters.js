// Which hits are shown, and what a drag does. The run is not changed by it.

import { html } from "kit/html.js";
import { Typed } from "./legend.js";
import { WORDS } from "./state.js";

const DRAGS = { box: "select a box", lasso: "lasso", zoom: "zoom" };

export const isFiltered = ({ removed, ...filters }) => Object.values(filters).flat().some((each) => each !== null);

function Pick({ state, name, column }) {
  const [filters, choices] = [state.filters.value, state.about.choices[column]];
  const onChange = ({ target: { value } }) => state.filter({ ...filters, [name]: value === "" ? null : name === "channel" ? Number(value) : value });
  if (choices.length < 2) return null;
  return html`<label>${WORDS[column]} <select name=${name} value=${filters[name] ?? ""} onChange=${onChange}>
    <option value="">All</option>
    ${choices.map((each) => html`<option value=${each}>${each}</option>`)}
  </select></label>`;
}

function Span({ state, column }) {
  const [title, span] = [state.about.columns[column], state.filters.value[column] ?? [null, null]];
  const setter = (at) => (text) => state.filter({ ...state.filters.value, [column]: span.with(at, text === "" ? null : Number(text)) });
  const end = (word, at) => html`<${Typed} type="number" step="any" placeholder=${word} aria-label="${title} ${word}" value=${span[at] ?? ""} onDone=${setter(at)} />`;
  return title && html`<span class="span">${title} ${["from", "to"].map(end)}</span>`;
}

export function Filters({ state }) {
  const first = state.about.colourings[0];
  return html`<div class="row filters">
    <b>Show</b>
    <${Pick} state=${state} name="source" column="source" />
    <${Pick} state=${state} name="channel" column="channel" />
    ${first !== "channel" && !state.k.value && html`<${Pick} state=${state} name="cluster" column=${first} />`}
    <${Span} state=${state} column="time_s" />
    <${Span} state=${state} column="amplitude_db" />
    ${isFiltered(state.filters.value) && html`<button class="plain" onClick=${() => state.filter({ removed: state.filters.value.removed ?? false })}>Show all</button>`}
  </div>`;
}

export const DragChoice = ({ state }) => html`<label class="soft">Drag to <select id="drag" value=${state.drag.value} onChange=${({ target }) => (state.drag.value = target.value)}>
  ${Object.entries(DRAGS).map(([value, title]) => html`<option value=${value}>${title}</option>`)}
</select></label>`;
