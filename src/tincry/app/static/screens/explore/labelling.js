// Going through hits and labelling them, by keys or by buttons. Other screens can use it, too:
// `const review = useMemo(() => makeReview({ run, question: () => ({ order: "confidence" }) }), [run])`, `useKeys(review)` and `review.open()`.
// `review.hit.value?.row` and `review.version.value` are for the hit's panel.

import { signal } from "@preact/signals";
import { useLayoutEffect, useState } from "preact/hooks";
import { counted, html, stylesheet } from "kit/html.js";
import { Dialog } from "kit/parts.js";
import { ask, latest } from "kit/server.js";
import { remembered } from "kit/state.js";

await stylesheet("./labelling.css", import.meta.url);

const KEYS = 9;
const ORDERS = { time: "In order of time", confidence: "Least confident first", amplitude: "Loudest first" };
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// Undo takes back only what was done here. A reload keeps the name, and a copy of the tab gets its own.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const tab = (sessionStorage.tab = (isReload && sessionStorage.tab) || crypto.randomUUID());

// What the runs of a study share.
export const folderOf = (run) => run.replace(/[^\\/]+[\\/]*$/, "");

// `question()` gives the `order`, and perhaps the `choice` of hits and the `plots` to mark the hit in. `onChange` hears of new labels.
// A screen with a list of hits of its own answers in place of the server: `find` as `explore/step` does, and `give` as `explore/label`.
export function makeReview({ run, runId = "", question, onChange, find = (asked) => ask("explore/step", asked), give = (asked) => ask("explore/label", asked) }) {
  const about = { run, run_id: runId };
  // `hit` is null without hits. `keys` has the label of each number key, and `known` the labels that have had their turn for one.
  const [hit, version, status, text] = [signal(), signal(0), signal(""), signal("")];
  const [keys, known] = [remembered(`keys ${folderOf(run)}`, Array(KEYS).fill("")), remembered(`known ${folderOf(run)}`, [])];
  const labelledRows = [];
  let wanted = { step: 0 };

  const load = latest(async () => {
    const asked = { ...about, row: hit.peek()?.row ?? null, ...wanted, ...question() };
    wanted = { step: 0 };
    hit.value = await find(asked);
  });

  // `{ row }` opens a hit, `{ row: null }` the first, and nothing the same one again.
  function open({ step = 0, ...target } = {}) {
    wanted = { ...wanted, ...target, step: "row" in target ? 0 : wanted.step + step };
    return load();
  }

  // Steps and labels take effect in the order of the keys, however slow the answers are.
  let turn = Promise.resolve();
  const inTurn = (work) => (turn = turn.catch(() => {}).then(work));

  function changed(message, target) {
    status.value = message;
    version.value += 1;
    open(target);
    onChange?.();
  }

  // Gives each new label a free number key.
  function offer(labels) {
    const fresh = [...new Set(labels)].filter((each) => each && !known.peek().includes(each));
    if (!fresh.length) return;
    known.value = [...known.peek(), ...fresh];
    const waiting = fresh.filter((each) => !keys.peek().includes(each));
    keys.value = keys.peek().map((each) => each || (waiting.shift() ?? ""));
  }

  // `target` is `{ cluster }` or `{ choice }`, and without one the open hit is labelled.
  const label = (typed, { target, step = 0 } = {}) =>
    inTurn(async () => {
      await load.settled();
      if (!target && !hit.peek()) return;
      const [name, row] = [typed.trim(), target ? null : hit.peek().row];
      const hits = counted(await give({ ...about, tab, label: name, row, ...target }), "hit");
      labelledRows.push(row);
      offer([name]);
      changed(name ? `Labelled ${hits} “${name}”.` : `Took the label off ${hits}.`, { step });
    });

  const undo = () =>
    inTurn(async () => {
      const isUndone = await ask("explore/undo", { ...about, tab });
      const row = labelledRows.pop() ?? null;
      changed(isUndone ? "Undone." : "Nothing to undo in this tab.", row === null ? {} : { row });
    });

  // 0 takes the label off.
  function press(number) {
    const name = number ? keys.peek()[number - 1] : "";
    if (name || !number) return label(name, { step: 1 });
    status.value = `The key ${number} has no label yet. Give it one under “Edit keys”.`;
  }

  return { hit, version, status, text, keys, open, offer, label, undo, press, inTurn, move: (step) => inTurn(() => void open({ step })) };
}

function onKey(event, review, onEscape) {
  const field = document.getElementById("label");
  const isInField = event.target === field;
  const isTyping = event.target.matches("input:not([type=checkbox]), select, textarea") && !(isInField && /Up|Down/.test(event.key));
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape") return isTyping ? event.target.blur() : onEscape?.();
  // Letters such as ł come with AltGr, which Windows gives as Ctrl and Alt, and letters with an accent by a dead key.
  const isComposed = event.getModifierState("AltGraph") || ["Dead", "Process"].includes(event.key);
  if (isTyping || (event.altKey && !isComposed)) return;
  const isCommand = !isComposed && (event.ctrlKey || event.metaKey);
  if (STEPS[event.key]) {
    // What is typed next begins a new label.
    if (isInField) field.select();
    review.move(STEPS[event.key]);
  } else if (isCommand && event.key.toLowerCase() === "z") review.undo();
  else if (isCommand) return;
  else if (/^\d$/.test(event.key)) event.repeat || review.press(Number(event.key));
  else if (event.key === "Enter" && event.target === document.body && field) review.label(review.text.peek());
  else if (isComposed || /^\S$/u.test(event.key)) return field?.focus(), field?.select();
  else return;
  event.preventDefault();
}

// A control that kept the focus after the mouse had used it would take the next key. From the keyboard it keeps it.
export function useKeys(review, onEscape) {
  useLayoutEffect(() => {
    let isByMouse = false;
    const listeners = {
      keydown: (event) => ((isByMouse = false), onKey(event, review, onEscape)),
      pointerdown: () => (isByMouse = true),
      click: ({ target, detail }) => detail && target.closest("button, a")?.blur(),
      change: ({ target }) => isByMouse && target.matches("select") && target.blur(),
    };
    const end = new AbortController();
    for (const [name, listener] of Object.entries(listeners)) addEventListener(name, listener, { signal: end.signal });
    return () => end.abort();
  }, [review]);
}

function placeInWords(hit) {
  if (!hit) return hit === null ? "No hits" : "";
  return hit.place === null ? "Outside the selection" : `${(hit.place + 1).toLocaleString("en")} of ${hit.count.toLocaleString("en")}`;
}

// `order` is a signal, if the user may choose it.
export function Stepper({ review, order }) {
  const onChange = ({ target }) => ((order.value = target.value), review.open({ row: null }));
  return html`<div class="row stepper">
    <button id="previous" aria-label="Previous hit" title="Left arrow" onClick=${() => review.move(-1)}>←</button>
    <button id="next" aria-label="Next hit" title="Right arrow" onClick=${() => review.move(1)}>→</button>
    <span id="place" class="space">${placeInWords(review.hit.value)}</span>
    ${order && html`<select id="order" aria-label="Order" value=${order.value} onChange=${onChange}>
      ${Object.entries(ORDERS).map(([value, title]) => html`<option value=${value}>${title}</option>`)}
    </select>`}
  </div>`;
}

function KeyEditor({ keys, onClose }) {
  const setter = (at) => (event) => (keys.value = keys.value.with(at, event.target.value));
  return html`<${Dialog} title="Labels on the number keys" width=${400} onClose=${onClose}>
    <p class="soft">A key labels the open hit and steps to the next, and 0 takes its label off. Hits that you have labelled keep their labels.</p>
    <form class="stack key-editor" onSubmit=${(event) => (event.preventDefault(), onClose())}>
      ${keys.value.map((name, at) => html`<label class="row"><kbd>${at + 1}</kbd>
        <input class="space" aria-label="Label of key ${at + 1}" maxlength="200" value=${name} onInput=${setter(at)} />
      </label>`)}
      <button class="primary">Done</button>
    </form>
  <//>`;
}

export function LabelKeys({ review }) {
  const [isEditing, setEditing] = useState(false);
  const keys = review.keys.value;
  const button = (name, at) => html`<button title="Label this hit, and step on" onClick=${() => review.press(at + 1)}><kbd>${at + 1}</kbd> ${name}</button>`;
  return html`<div class="label-keys" role="group" aria-label="Labels on the number keys">
    ${keys.some(Boolean) ? keys.map((name, at) => name && button(name, at)) : html`<span class="soft">Each label that you use gets a number key.</span>`}
    <button class="plain" onClick=${() => setEditing(true)}>Edit keys</button>
    ${isEditing && html`<${KeyEditor} keys=${review.keys} onClose=${() => setEditing(false)} />`}
  </div>`;
}

// `labels` are offered while the user types. Its children are further buttons.
export function LabelField({ review, labels = [], children }) {
  function onSubmit(event) {
    event.preventDefault();
    document.getElementById("label").blur();
    return review.label(review.text.value);
  }
  const onInput = ({ target }) => (review.text.value = target.value);
  return html`<form class="row label-field" onSubmit=${onSubmit}>
    <input id="label" list="labels" maxlength="200" placeholder="Type a label" aria-label="Label" autocomplete="off" value=${review.text.value} onInput=${onInput} />
    <datalist id="labels">${labels.map((each) => html`<option value=${each}>${each}</option>`)}</datalist>
    <button id="label-hit" class="primary" title="Enter" disabled=${!review.hit.value}>Label hit</button>
    ${children}
    <button type="button" id="undo" title="Ctrl+Z" onClick=${review.undo}>Undo</button>
  </form>`;
}
