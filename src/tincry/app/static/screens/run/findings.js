// What a run found, in its report's sentences.

import { html } from "kit/html.js";
import { Await, Note, useAnswer } from "kit/parts.js";
import { Worded } from "kit/wording.js";

const KINDS = { clear: "good", weak: "warn", none: "" };

const Sentences = ({ of }) => of.length > 0 && html`<ul class="sentences">${of.map((text) => html`<li><${Worded} text=${text} /></li>`)}</ul>`;

const Verdict = ({ verdict }) => html`<div class="note ${verdict.confounded ? "warn" : KINDS[verdict.level]}">
  <b>Verdict: ${verdict.level}. ${verdict.headline}</b>
  <${Sentences} of=${[...verdict.reasons, ...verdict.confounds]} />
</div>`;

export function Findings({ run }) {
  return html`<${Await} asked=${useAnswer("results/findings", { run })} what="Reading the results">${(found) => html`<div class="stack">
    <div class="figures">${Object.entries(found.figures).map(([name, value]) => html`<div><div class="figure-value">${value.toLocaleString("en")}</div><small>${value === 1 ? name.replace(/s\b/, "") : name}</small></div>`)}</div>
    ${found.cautions.map((text) => html`<${Note} text=${text} />`)}
    <${Sentences} of=${found.answers} />
    ${found.verdict && html`<h3>Clusters of hits</h3><${Verdict} verdict=${found.verdict} />`}
    <${Sentences} of=${found.clusters} />
    ${found.notes.length > 0 && html`<h3>Notes</h3><${Sentences} of=${found.notes} />`}
  </div>`}<//>`;
}
