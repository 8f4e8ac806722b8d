// A number that is typed, with either decimal mark.

import { useState } from "preact/hooks";
import { numberOf, shown } from "kit/cells.js";
import { html } from "kit/html.js";
import { toast } from "kit/parts.js";

// `onEnter` gets a number, or null for a blank.
export function NumberField({ value, onEnter, ...more }) {
  const [draft, setDraft] = useState(null);
  async function onChange({ target }) {
    const number = numberOf(target.value);
    if (typeof number === "string") return toast(`“${number}” is not a plain number. Write it like 12.5.`, "warn");
    await onEnter(number);
    setDraft(null);
  }
  const isWrong = typeof numberOf(draft) === "string";
  return html`<input class="number" inputmode="decimal" autocomplete="off" value=${draft ?? shown(value)} aria-invalid=${isWrong}
    ref=${(input) => input?.setCustomValidity(isWrong ? "Write a plain number, like 12.5." : "")}
    onInput=${({ target }) => setDraft(target.value)} onChange=${onChange} ...${more} />`;
}
