// The figure that shows a run's main result, and the way to save it.

import { html } from "kit/html.js";
import { Busy, useAnswer } from "kit/parts.js";
import { linkTo } from "kit/state.js";

// The first of these that the run has.
const LEADING = ["comparison", "confusion", "groups", "load_cycles", "specimen_map", "activity", "amplitude_distribution"];

export function Picture({ run }) {
  const listed = useAnswer("publish/figures", { run });
  const entry = LEADING.map((name) => listed.answer?.figures.find((each) => each.name === name)).find(Boolean);
  const drawn = useAnswer("publish/preview", entry && { run, figure: entry.name, options: { width_mm: 85 } });
  if (!entry && !listed.isBusy) return null;
  const link = entry && linkTo("publish", { run, figure: entry.name });
  return html`<figure class="leading stack">
    ${entry && html`<figcaption class="row"><h3 class="space">${entry.title}</h3><a href=${link}>Adjust and save…</a></figcaption>`}
    ${drawn.answer && html`<img src=${drawn.answer.image} alt=${entry.shows} />`}
    ${(listed.isBusy || drawn.isBusy) && html`<${Busy} what="Drawing" />`}
    ${entry && html`<small>${entry.shows}</small>`}
  </figure>`;
}
