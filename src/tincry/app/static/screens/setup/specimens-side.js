// Beside the specimens: the size for all, the groups in the names, and what each comes to.

import { useState } from "preact/hooks";
import { counted, html } from "kit/html.js";
import { Note, Problem, useAnswer } from "kit/parts.js";
import { Setting } from "kit/setting.js";
import { change, settingOf, study } from "kit/state.js";

const KINDS = ["", "tension", "compression", "three-point bending", "four-point bending", "third-point bending"];
const RARER = ["diameter_mm", "area_mm2", "gauge_length_mm", "span_mm", "inner_span_mm"];
const ODD_FACTOR = 6;

const some = (names) => (names.length > 4 ? `${names.slice(0, 3).join(", ")} and ${names.length - 3} more` : names.join(", "));

function ForAll() {
  const test = settingOf("load.test");
  const needed = /four|4/i.test(test) ? ["span_mm", "inner_span_mm"] : /point|bend/i.test(test) ? ["span_mm"] : [];
  const [isOpen] = useState(() => RARER.some((name) => !needed.includes(name) && settingOf(`load.${name}`)));
  const fields = (names) => html`<div class="sizes">${names.map((name) => html`<${Setting} key=${name} name=${`load.${name}`} />`)}</div>`;
  return html`<label class="row">
      <b>Kind of test</b>
      <select class="space" value=${test} onChange=${({ target }) => change({ "load.test": target.value || null })}>
        ${[...new Set([...KINDS, test])].map((kind) => html`<option value=${kind}>${kind || "not stated"}</option>`)}
      </select>
    </label>
    ${fields(["width_mm", "thickness_mm", ...needed])}
    <details open=${isOpen}><summary>Other sizes</summary>${fields(RARER.filter((name) => !needed.includes(name)))}</details>`;
}

const included = (names, understood) => (understood?.rows ?? []).map((row, at) => ({ ...row, name: names[at] })).filter((row) => !row.is_excluded);

// A lost decimal mark makes a size ten times too large, and nothing else would show it.
function oddSizes(rows) {
  const sized = rows.filter((row) => row.mpa_per_kn).sort((first, second) => first.mpa_per_kn - second.mpa_per_kn);
  const usual = sized[Math.floor(sized.length / 2)];
  const odd = sized.filter((row) => row.test === usual.test && Math.abs(Math.log(row.mpa_per_kn / usual.mpa_per_kn)) > Math.log(ODD_FACTOR));
  const isRare = odd.length > 0 && odd.length <= sized.length / 3;
  return isRare ? [`${some(odd.map((row) => row.name))}: the size is far from that of the others. Is a decimal mark missing or misplaced?`] : [];
}

export function Faults({ names, understood }) {
  const rows = included(names, understood);
  // A note that begins with a specimen's name says it better.
  const noted = (understood?.notes ?? []).flatMap((note) => note.split(": ")[0].split(", "));
  const unfit = rows.filter((row) => row.fault && !noted.includes(row.name));
  const notes = [...new Set(unfit.map((row) => row.fault))].map((fault) => `${some(unfit.filter((row) => row.fault === fault).map((row) => row.name))}: ${fault}`);
  return html`<${Problem} text=${understood?.problem} />${[...notes, ...oddSizes(rows), ...(understood?.notes ?? [])].map((note) => html`<${Note} text=${note} />`)}`;
}

export function Sizes({ names, understood }) {
  const rows = included(names, understood);
  const sized = rows.filter((row) => row.mpa_per_kn);
  return html`<section class="card stack">
    <div class="row">
      <h2 class="space">One size for all</h2>
      ${sized.length > 0 && html`<span class="tag ${sized.length === rows.length ? "good" : "warn"}" role="status">${sized.length} of ${rows.length} have a size</span>`}
    </div>
    <${ForAll} />
  </section>`;
}

function NameParts({ names, onColumn }) {
  const { answer } = useAnswer("specimens/names", { study: study.value.name }, settingOf("load.names"));
  const [typed, setTyped] = useState({});
  const [problem, setProblem] = useState("");
  if (!answer) return null;
  const parts = answer.pieces.filter((each) => each.values);
  const labelOf = (part) => typed[parts.indexOf(part)] ?? part.label;
  const marked = (part) => html`<mark class="part n${parts.indexOf(part) % 3}">${part.text}</mark>`;

  function save() {
    const labels = parts.map((part) => labelOf(part).replace(/[{}]/g, "").trim());
    const named = labels.filter(Boolean);
    const isUnfit = new Set([...named, "source"]).size <= named.length;
    setProblem(isUnfit ? "Give each part another name, and call none source." : "");
    const pattern = answer.pieces.map((piece) => (!piece.values ? piece.text : labels[parts.indexOf(piece)] ? `{${labels[parts.indexOf(piece)]}}` : "*")).join("");
    if (!isUnfit) change({ "load.names": named.length ? pattern : null });
  }

  const byHand = html`<details onChange=${() => setTyped({})}><summary>Write a pattern for the names</summary><${Setting} name="load.names" /></details>`;
  if (answer.stems) {
    const stems = some([...new Set(Object.values(answer.stems))]);
    return html`<p>Without their numbers, the names are ${stems}.</p><button onClick=${() => onColumn("group", answer.stems)}>Make these the groups</button>${byHand}`;
  }
  if (parts.every((part) => part.values.length === names.length && !part.label)) {
    return html`<p class="soft">The names show no groups. Add a column, and give the specimens of a group the same entry.</p>${byHand}`;
  }
  return html`<p class="soft">Is a group in the names? Say what that part means.</p>
    <div class="name-parts">${answer.pieces.map((piece) => (piece.values ? marked(piece) : piece.text))}</div>
    ${parts.map(
      (part, at) => html`<label class="name-part">
        <span title=${part.values.join(", ")}>${marked(part)} <small>or ${part.values.filter((each) => each !== part.text).join(", ")}</small></span>
        <input aria-label=${`Meaning of part ${at + 1}, such as ${part.text}`} placeholder=${at ? "not used" : "such as orientation"} value=${labelOf(part)}
          onInput=${({ target }) => setTyped({ ...typed, [at]: target.value })} onChange=${save} />
      </label>`,
    )}
    <${Problem} text=${problem} />
    ${byHand}`;
}

function Grouping({ by, is_compared: isCompared, sizes, without }) {
  const hasSingles = sizes.some(([, count]) => count === 1);
  const words = !sizes.length ? "has no entries yet" : isCompared ? `${counted(sizes.length, "group")} to compare` : "kept with the hits, but not compared";
  return html`<div>
    <b>${by}</b> <span class="soft">${words}</span>
    ${isCompared && html`<div class="row tags">${sizes.map(([name, count]) => html`<span class="tag ${count === 1 ? "warn" : ""}"><b>${name}</b> × ${count}</span>`)}</div>`}
    ${isCompared && html`<small>${hasSingles && "A group of one is shown, but not tested. "}${without.length > 0 && `In no group: ${some(without)}.`}</small>`}
  </div>`;
}

export function Groups({ names, understood, onColumn }) {
  if (names.length < 2) return null;
  return html`<section class="card stack">
    <h2>Groups</h2>
    <${NameParts} names=${names} onColumn=${onColumn} />
    ${understood?.groups.map((each) => html`<${Grouping} ...${each} />`)}
  </section>`;
}
