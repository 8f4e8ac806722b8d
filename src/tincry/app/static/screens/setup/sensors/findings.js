// What the layout and the speed make of the events, in words.

import { figure, html } from "kit/html.js";
import { Note, Problem } from "kit/parts.js";

const LEAST = { line: 2, plate: 3, cylinder: 3, sphere: 3, volume: 4 };
const GIVES = { line: "a position along a line", plane: "places in a plane" };

// What is wrong with the number of sensors, or with how they lie.
export function layoutDoubt(frame, count, found) {
  const least = LEAST[frame.kind];
  const isFlatter = (found?.kind === "line" && frame.kind !== "line") || (found?.kind === "plane" && frame.kind === "volume");
  if (isFlatter) return `These sensors give only ${GIVES[found.kind]}. For more, it takes ${least} that do not lie in one ${found.kind}.`;
  return count < least ? `Too few sensors: it takes ${least} to locate on this part.` : null;
}

function Trials({ trials }) {
  const row = ({ name, median_miss_mm: median, miss_90_mm: most, is_used: isUsed }) => html`<tr>
    <td>${name} ${isUsed && html`<span class="tag good">used</span>`}</td><td class="number">${figure(median, 2)}</td><td class="number">${figure(most, 2)}</td>
  </tr>`;
  return html`<table class="list" aria-label="Calibrated models">
    <tr><th>Misses by model (mm)</th><th class="number">50%</th><th class="number">90%</th></tr>${trials.map(row)}
  </table>`;
}

function Figures({ found }) {
  const speeds = found.speeds_m_per_s ?? [];
  const span = [...new Set([Math.min(...speeds), Math.max(...speeds)].map((each) => figure(each)))].join("–");
  const figures = [
    found.kind !== "zone" && [figure(found.events.located ?? 0, 9), "events placed"],
    found.known_placed > 0 && [`${figure(found.median_miss_m * 1e3, 2)} mm`, "median miss"],
    speeds.length > 0 && [`${span} m/s`, "wave speed"],
  ];
  return html`<div class="figures">${figures.filter(Boolean).map(([value, name]) => html`<div><b>${value}</b><small>${name}</small></div>`)}</div>`;
}

const Answer = ({ found, doubts, sampled_share: share, trials, sentences }) => html`${doubts.map((text) => html`<${Note} text=${text} />`)}
  <${Figures} found=${found} />
  ${share < 1 && html`<small>From ${figure(100 * share, 2)}% of the hits, taken all through the test. The run uses all.</small>`}
  ${trials.length > 0 && html`<${Trials} trials=${trials} />`}
  ${sentences.map((text) => html`<p class="soft">${text}</p>`)}`;

export function Findings({ preview: { answer, problem, isBusy }, plan, doubt, isBlank, isWaiting, onStart }) {
  const speeds = plan && [plan.speed_m_per_s].flat().map((each) => figure(each)).join(", ");
  return html`<section class="card stack findings" aria-label="Preview" aria-busy=${Boolean(isBusy)} tabindex="0">
    <h2>Preview ${isBusy && html`<span class="spinner"></span>`}</h2>
    <${Note} text=${doubt} />
    <${Problem} text=${problem} />
    ${isBlank && html`<p class="soft">As you place the sensors, the drawing shows how exact the places will be, and where the events fall.</p>`}
    ${isWaiting && html`<p>These recordings are large, so finding their events takes minutes.</p><button onClick=${onStart}>Preview the events</button>`}
    ${isBusy && !answer && html`<p role="status">Finding the hits and placing the events. The first time takes longest, and you can go on meanwhile.</p>`}
    ${answer && html`<${Answer} ...${answer} />`}
    ${plan && html`<small>The expected error assumes ${speeds} m/s, and arrival times good to ${figure(plan.timing_error_s * 1e6)} µs.</small>`}
  </section>`;
}
