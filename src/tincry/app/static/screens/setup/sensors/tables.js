// The tables of this tab: a draft of each, its grid, and the file that it may come from.

import { useState } from "preact/hooks";
import { textOf } from "kit/cells.js";
import { choosePaths } from "kit/chooser.js";
import { Grid } from "kit/grid.js";
import { fileName, html } from "kit/html.js";
import { Action, Problem } from "kit/parts.js";
import { ask } from "kit/server.js";
import { study } from "kit/state.js";
import { ranges } from "./sharing.js";

const ENDINGS = [".csv", ".txt", ".tsv", ".dat", ".xlsx", ".xls"];

// A draft may hold rows that are half filled in, which a file cannot. `set` saves, and `reset` takes what is saved already.
// `edition` rises with each change that is not made on the drawing, which must not jump under the pointer.
export function useDraft(first, save) {
  const [state, setState] = useState(() => ({ rows: first, edition: 0 }));
  const reset = (rows, isDrawn = false) => setState((old) => ({ rows, edition: old.edition + !isDrawn }));
  return { ...state, reset, set: (rows, isDrawn) => (reset(rows, isDrawn), save(rows)) };
}

export const numberColumns = (columns) => columns.map(({ name, title }) => ({ name, title, isNumber: true }));

// In a file, angles come with the wall's diameter, and a place along it is named by its axis.
function asInFile([headings, ...lines], wall) {
  if (!wall) return [headings, ...lines];
  const named = headings.map((each) => each.replace(/^along/i, wall.axis));
  if (headings.some((each) => /^(diameter|radius|r\b|r_)/i.test(each))) return [named, ...lines];
  // Without a decimal mark, which the other cells may write either way.
  return [["diameter_mm", ...named], ...lines.map((line) => [`${Math.round(2000 * wall.radius)}e-3`, ...line])];
}

// A paste that begins with headings is read by the server, as a file would be.
export function Table({ kind, wall, onPasted, ...more }) {
  async function onPaste(_, block) {
    if (block.length < 2 || block[0].length < 2 || !block[0].every((cell) => /^\p{L}/u.test(cell))) return false;
    onPasted(await ask("sensors/pasted", { study: study.value.name, kind, text: textOf(asInFile(block, wall)) }));
    return true;
  }
  return html`<${Grid} grows onPaste=${onPaste} ...${more} />`;
}

// `saved` is the table as the server read it, and `offers` are files that lie beside the recordings.
export function FileChoice({ what, saved, offers = [], endings = [], take, children }) {
  const choose = async () => Promise.all((await choosePaths({ title: `Choose a table of ${what}`, endings: [...ENDINGS, ...endings] })).map(take));
  const offer = ({ file, channels }) => html`<${Action} class="offer" title=${`Beside the recordings: ${file}`} work=${() => take(file)}>
    Use ${fileName(file)}${channels.length > 0 && html` <small>channels ${ranges(channels)}</small>`}
  <//>`;
  return html`<div class="row">
      ${!saved.file && offers.slice(0, 4).map(offer)}<${Action} work=${choose}>Take a file…<//>${children}
    </div>
    ${saved.file && !saved.is_own && html`<small title=${saved.file}>From your file <b>${fileName(saved.file)}</b>. It is never written: changes go into a copy in the study.</small>`}
    <${Problem} text=${saved.problem} />`;
}
