// The pieces that screens are made of.

import { computed, signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { html } from "kit/html.js";
import { ask } from "kit/server.js";
import { linkTo, place } from "kit/state.js";
import { Worded } from "kit/wording.js";

const SLOW_MS = 4000;

// Asks whenever the question, or `version`, changes. The last answer stays while the next is on its way, and only one is on its way at a time.
export function useAnswer(name, question, version = "") {
  const key = question && JSON.stringify([name, question, version]);
  const [state, setState] = useState({});
  const [isAsking, setAsking] = useState(false);
  useEffect(() => {
    if (!key || isAsking || state.key === key) return;
    setAsking(true);
    ask(name, question)
      .then((answer) => ({ answer }), (error) => ({ problem: error.message }))
      .then((outcome) => (setState({ key, ...outcome }), setAsking(false)));
  }, [key, isAsking, state]);
  const isBusy = Boolean(key) && state.key !== key;
  return { answer: state.answer, problem: isBusy ? undefined : state.problem, isBusy, again: () => setState((old) => ({ answer: old.answer })) };
}

// `value`, once it has stood still for a moment.
export function useRested(value, milliseconds, first = value) {
  const [rested, setRested] = useState(first);
  useEffect(() => {
    const timer = setTimeout(setRested, milliseconds, value);
    return () => clearTimeout(timer);
  }, [value]);
  return rested;
}

// `<${Await} asked=${useAnswer(…)} what="Reading the files">${(answer) => html`…`}<//>`
export function Await({ asked, what, children }) {
  if (asked.problem) return html`<div class="empty"><${Problem} text=${asked.problem} /><button onClick=${asked.again}>Try again</button></div>`;
  return asked.answer === undefined ? html`<${Busy} what=${what} />` : children(asked.answer);
}

export function Busy({ what = "Loading" }) {
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSlow, SLOW_MS, true);
    return () => clearTimeout(timer);
  }, []);
  return html`<div class="busy" role="status">
    <span class="spinner"></span><b>${what}…</b>
    ${isSlow && html`<p>Large files take a while, and so does the first use after an installation, when tincry compiles its numerical code.</p>`}
  </div>`;
}

// Its children are what to do about it.
export const Empty = ({ title, text, children }) => html`<div class="empty"><h2>${title}</h2>${text && html`<p>${text}</p>`}<div class="row">${children}</div></div>`;

export const Problem = ({ text }) => text && html`<div class="note bad" role="alert"><${Worded} text=${text} /></div>`;
export const Note = ({ text, kind = "warn" }) => text && html`<div class="note ${kind}"><${Worded} text=${text} /></div>`;

export const Field = ({ label, hint, children }) => html`<label class="field"><span>${label}</span>${children}${hint && html`<small>${hint}</small>`}</label>`;

// A button that cannot be pressed again until its work is done.
export function Action({ work, children, disabled, ...more }) {
  const [isBusy, setBusy] = useState(false);
  const onClick = () => isBusy || (setBusy(true), Promise.resolve().then(work).finally(() => setBusy(false)));
  return html`<button type="button" ...${more} disabled=${disabled} aria-busy=${isBusy} onClick=${onClick}>${isBusy && html`<span class="spinner"></span> `}${children}</button>`;
}

// `tabs` gives each `tab` of the address its title.
export const Tabs = ({ tabs, current }) =>
  html`<nav class="tabs">${Object.entries(tabs).map(([tab, title]) => html`<a href=${linkTo(place.value.screen, { tab })} aria-current=${tab === current ? "page" : null}>${title}</a>`)}</nav>`;

// A screen of `tabs`, each with its `title`, its `purpose` and its `Part`. The child is a function that draws the current part.
export function TabbedScreen({ name, tabs, children }) {
  const current = Object.hasOwn(tabs, place.value.tab) ? place.value.tab : Object.keys(tabs)[0];
  const titles = Object.fromEntries(Object.entries(tabs).map(([tab, { title }]) => [tab, title]));
  return html`<div class="screen ${name}">
    <div class="row"><div class="space"><${Tabs} tabs=${titles} current=${current} /></div><span class="soft">${tabs[current].purpose}</span></div>
    ${children(tabs[current].Part)}
  </div>`;
}

export function Command({ text }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."));
  return html`<details><summary>The command that repeats this</summary><div class="command"><code>${text}</code><button onClick=${copy}>Copy</button></div></details>`;
}

// Open for as long as it is drawn.
export function Dialog({ title, onClose, width = 520, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current.showModal();
    return () => setTimeout(() => opener?.focus());
  }, []);
  return html`<dialog ref=${dialog} onClose=${onClose} aria-label=${title} style="--width: ${width}px"><h2>${title}</h2>${children}</dialog>`;
}

const toasts = signal([]);
const dismiss = (gone) => (toasts.value = toasts.value.filter((each) => each !== gone));

// On another screen it would tell of nothing that is to be seen, and cover the buttons.
const screenShown = computed(() => `${place.value.screen} ${place.value.tab}`);
screenShown.subscribe(() => (toasts.value = toasts.peek().filter((each) => each.kind !== "bad")));

// A `bad` one stays until it is closed, something goes well, or the screen is left. An error that nothing catches becomes such a one.
export function toast(text, kind = "good") {
  const made = { text, kind };
  toasts.value = [...toasts.value.filter((each) => each.text !== text && !(kind === "good" && each.kind === "bad")).slice(-2), made];
  if (kind !== "bad") setTimeout(dismiss, 5000, made);
}

export const Toasts = () =>
  html`<div id="toasts" role="status">${toasts.value.map((each) => html`<div class="note ${each.kind}"><span class="space"><${Worded} text=${each.text} /></span><button class="plain" onClick=${() => dismiss(each)}>Close</button></div>`)}</div>`;
