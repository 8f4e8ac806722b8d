// Two runs side by side: what was set differently, and what came of it.

import { counted, figure, html } from "kit/html.js";
import { Await, useAnswer } from "kit/parts.js";
import { Findings } from "./findings.js";

function Changes({ rows, names }) {
  if (!rows.length) return html`<p class="soft">Both have the same settings and recordings.</p>`;
  return html`<table class="list">
    <tr><th>Setting</th>${names.map((name) => html`<th>${name}</th>`)}</tr>
    ${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
  </table>`;
}

function Crossing({ crossing, names }) {
  const most = Math.max(...crossing.data.flat());
  return html`<table class="list">
    <tr><th>Hits of ${names[0]} ↓ in ${names[1]} →</th>${crossing.columns.map((name) => html`<th class="number">${name}</th>`)}</tr>
    ${crossing.data.map((counts, at) => html`<tr>
      <th>${crossing.index[at]}</th>
      ${counts.map((count) => html`<td class="number" style="background: rgb(86 180 233 / ${(0.55 * count) / most})">${count.toLocaleString("en")}</td>`)}
    </tr>`)}
  </table>`;
}

const Specimens = ({ specimens, names }) => html`<table class="list">
  <tr><th>Specimen: ${names.join(" → ")}</th>${specimens.titles.map((title) => html`<th class="number">${title}</th>`)}</tr>
  ${specimens.names.map((name, at) => html`<tr>
    <td>${name}</td>
    ${specimens.values.map(([first, second]) => html`<td class="number">${first[at] === second[at] ? figure(first[at]) : html`<b>${figure(first[at])} → ${figure(second[at])}</b>`}</td>`)}
  </tr>`)}
</table>`;

export function Contrast({ first, second }) {
  const names = [first.name, second.name];
  return html`<${Await} asked=${useAnswer("results/side_by_side", { run: first.run, other: second.run })} what="Comparing">${(found) => html`<div class="stack">
    <div class="pair">
      <div class="stack"><h2>What was set differently</h2><${Changes} rows=${found.settings} names=${names} /></div>
      <div class="stack">
        <h2>The same hits in both</h2>
        <p>
          They share ${counted(found.shared, "hit")}.
          ${found.crossing && ` ${Math.floor(100 * found.agreement)}% of those that both have grouped fall alike (adjusted Rand index ${found.ari.toFixed(2)}).`}
          ${found.placed > 0 && ` Half of the ${counted(found.placed, "hit")} that both have placed moved by ${figure(1000 * found.moved_m, 2)} mm or less.`}
        </p>
        ${found.crossing && html`<${Crossing} crossing=${found.crossing} names=${names} />`}
      </div>
    </div>
    ${found.specimens && html`<${Specimens} specimens=${found.specimens} names=${names} />`}
    <div class="pair">${[first, second].map((each) => html`<div class="stack" key=${each.run}><h2>${each.name}</h2><${Findings} run=${each.run} /></div>`)}</div>
  </div>`}<//>`;
}
