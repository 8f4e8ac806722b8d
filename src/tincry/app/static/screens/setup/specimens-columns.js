// The dialogs that add, rename and remove a column of the specimens.

import { useState } from "preact/hooks";
import { html } from "kit/html.js";
import { Dialog, Field, Problem } from "kit/parts.js";

const isSame = (a, b) => a.trim().toLowerCase() === b.trim().toLowerCase();
const isCalled = (text) => (column) => isSame(column.name, text) || isSame(column.title, text);

// `onDone` gets the heading: a standard column's if the name is its title.
function Naming({ start = "", taken, standard, button, onDone, onClose, children }) {
  const [text, setText] = useState(start);
  const isTaken = taken.some(isCalled(text));
  function onSubmit(event) {
    event.preventDefault();
    onDone(standard.find(isCalled(text))?.name ?? text.trim());
    onClose();
  }
  return html`<form class="stack" onSubmit=${onSubmit}>
    <${Field} label="Name of the column" hint="Such as orientation, batch or condition. Specimens with the same entry form a group.">
      <input autofocus value=${text} onInput=${({ target }) => setText(target.value)} />
    <//>
    <${Problem} text=${isTaken && "There is such a column already."} />
    <div class="row">
      <button class="primary" disabled=${isTaken || !text.trim()}>${button}</button><button type="button" onClick=${onClose}>Cancel</button><span class="space"></span>${children}
    </div>
  </form>`;
}

export function AddColumn({ columns, standard, onAdd, onClose }) {
  const free = standard.filter(({ name }) => !columns.some((each) => each.name === name));
  return html`<${Dialog} title="Add a column" onClose=${onClose}>
    <${Naming} taken=${columns} standard=${standard} button="Add" onDone=${onAdd} onClose=${onClose} />
    ${free.length > 0 && html`<h3>Or one that tincry uses</h3>`}
    <div class="row">${free.map(({ name, title }) => html`<button onClick=${() => (onAdd(name), onClose())}>${title}</button>`)}</div>
  <//>`;
}

// `own` are the names of those that may be changed.
export function RenameColumn({ own, picked, columns, standard, onRename, onRemove, onClose }) {
  const [name, setName] = useState(own.includes(picked) ? picked : own[0]);
  const taken = columns.filter((each) => each.name !== name && !each.isBlank);
  return html`<${Dialog} title="Rename or remove a column" onClose=${onClose}>
    <${Field} label="Which"><select value=${name} onChange=${({ target }) => setName(target.value)}>${own.map((each) => html`<option value=${each}>${each}</option>`)}</select><//>
    <${Naming} key=${name} start=${name} taken=${taken} standard=${standard} button="Rename" onDone=${(to) => to === name || onRename(name, to)} onClose=${onClose}>
      <button type="button" onClick=${() => (onRemove(name), onClose())}>Remove it and its entries</button>
    <//>
  <//>`;
}
