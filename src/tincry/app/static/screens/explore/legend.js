// The colouring and its groups: a click selects one, and a cluster is named beside it.

import { useState } from "preact/hooks";
import { html } from "kit/html.js";
import { GLYPHS, colourOf, shapeOf } from "./marks.js";
import { WORDS, isSameGroup } from "./state.js";

export const titleOf = ({ group }, colour) => (group === "" ? "None" : ["cluster", "channel"].includes(colour) ? `${WORDS[colour]} ${group}` : group);

// What is being typed stays while answers come in.
export function Typed({ value, onDone, ...more }) {
  const [draft, setDraft] = useState(null);
  const onChange = ({ target }) => Promise.resolve(onDone(target.value)).finally(() => setDraft(null));
  return html`<input ...${more} value=${draft ?? value} onInput=${({ target }) => setDraft(target.value)} onChange=${onChange} />`;
}

function Chip({ state, entry, colour, k }) {
  const group = { colour, k, name: entry.group };
  const others = state.selection.value.filter((each) => !isSameGroup(each, group));
  const isChosen = others.length < state.selection.value.length;
  function onClick({ shiftKey }) {
    if (isChosen && (shiftKey || !others.length)) return state.select(others);
    return state.add(group, shiftKey);
  }
  const name = (text) => state.review.label(text, { target: { cluster: entry.group } });
  return html`<span class=${isChosen ? "chip chosen" : "chip"}>
    <button title="Select these hits. With Shift, add them" aria-pressed=${isChosen} onClick=${onClick}>
      <i style=${{ color: colourOf(state.about.palette, entry.code) }}>${GLYPHS[shapeOf(entry.code)]}</i>${titleOf(entry, colour)}<small>${entry.count.toLocaleString("en")}</small>
    </button>
    ${colour === "cluster" && !k && entry.group !== "" && html`<${Typed} aria-label="Name of cluster ${entry.group}" maxlength="200"
      value=${entry.name} placeholder=${entry.partly ? `partly “${entry.partly}”` : "name it"} onDone=${name} />`}
  </span>`;
}

export function Legend({ state, view }) {
  const { colour, k } = view.choice;
  return html`<div class="row legend-row">
    <label>Colour <select id="colour" value=${state.k.value ? "" : state.colour.value} onChange=${({ target }) => state.recolour(target.value)}>
      ${state.k.value && html`<option value="">Preview</option>`}
      ${state.about.colourings.map((each) => html`<option value=${each}>${WORDS[each]}</option>`)}
    </select></label>
    <div id="legend">${view.legend.map((each) => html`<${Chip} key="${colour} ${each.group}" state=${state} entry=${each} colour=${colour} k=${k} />`)}</div>
  </div>`;
}
