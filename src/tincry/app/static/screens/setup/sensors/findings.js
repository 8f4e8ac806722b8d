// What the layout and the speed make of the events, in words.

import { figure, html } from "kit/html.js";
import { Note, Problem } from "kit/parts.js";

const LEAST = { line: 2, plate: 3, cylinder: 3, sphere: 3, volume: 4 };
const GIVES = { line: "a position along a line", plane: "places in a plane" };

// What is wrong with the number of sensors, or with how they lie.
export function layoutDoubt(frame, count, found) {
  const least = LEAST[frame.kind];
  if (count < 2) return `Too few sensors: it takes ${least} to locate on this part.`;
  const isFlatter = (found?.kind === "line" && frame.kind !== "line") || (found?.kind === "plane" && frame.kind === "volume");
  if (isFlatter) return `These sensors give only ${GIVES[found.kind]}. For more, it takes ${least} that do not lie in one ${found.kind}.`;
  return count < least ? `Too few sensors: it takes ${least} to locate on this part.` : null;
}

function Trials({ trials }) {
  const row = ({ name, placed, median_miss_mm: median, miss_90_mm: most, is_used: isUsed }) => html`<tr>
    <td>${name} ${isUsed && html`<span class="tag good">used</span>`}</td>
    <td class="number">${placed}</td><td class="number">${figure(median, 2)}</td><td class="number">${figure(most, 2)}</td>
  </tr>`;
  return html`<table class="list" aria-label="Calibrated models">
    <tr><th>Calibrated model</th><th class="number">Breaks</th><th class="number">Median miss (mm)</th><th class="number">90% (mm)</th></tr>${trials.map(row)}
  </table>`;
}

export function Findings({ preview, plan, doubt, isBlank, isWaiting, onStart }) {
  const { answer, problem, isBusy } = preview;
  const speeds = plan && [plan.speed_m_per_s].flat().map((each) => figure(each)).join(", ");
  return html`<div class="findings ${isBusy ? "stale" : ""}" role="status" aria-busy=${isBusy} tabindex="0">
    <div class="stack">
      <${Note} text=${doubt} />
      <${Problem} text=${problem} />
      ${isBlank && html`<p class="soft">As you place the sensors, the drawing shows how exact the places will be, and where the events fall.</p>`}
      ${isWaiting && html`<p>These recordings are large, so finding their events takes minutes. <button onClick=${onStart}>Preview the events</button></p>`}
      ${isBusy && !answer && html`<p><span class="spinner"></span> Finding the hits and placing the events. The first time takes longest, and you can go on meanwhile.</p>`}
      ${answer?.doubts.map((text) => html`<${Note} text=${text} />`)}
      ${answer && html`<p>${answer.sampled_share < 1 && `This is a sample of ${figure(100 * answer.sampled_share, 2)}% of the hits. `}${answer.sentences.join(" ")}</p>`}
      ${plan && html`<small>The expected error assumes ${speeds} m/s, and arrival times good to ${figure(plan.timing_error_s * 1e6)} µs.</small>`}
    </div>
    ${answer?.trials.length > 0 && html`<${Trials} trials=${answer.trials} />`}
  </div>`;
}
