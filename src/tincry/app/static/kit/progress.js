// A command at work, or how it ended if it did not finish.

import { duration, html } from "kit/html.js";
import { Action, Problem } from "kit/parts.js";
import { isAtWork, tell } from "kit/state.js";

const ENDS = { cancelled: "Cancelled. Finished parts are kept.", interrupted: "tincry was closed before this had finished. Finished parts are kept." };

// `entry` is one of the study's runs.
export function Progress({ entry, onCancel = () => tell("runs/cancel", { name: entry.name }) }) {
  const { name, state, label, share, seconds, left_s: left, step_left_s: stepLeft } = entry;
  if (isAtWork(entry)) {
    const times = [seconds && `${duration(seconds)} so far`, left ? `about ${duration(left)} left` : stepLeft && `about ${duration(stepLeft)} left of this step`];
    return html`<div class="stack">
      <div class="row"><b role="status">${label}…</b><span class="soft space">${times.filter(Boolean).join(" · ")}</span><${Action} work=${onCancel}>Cancel<//></div>
      ${typeof share === "number" ? html`<progress key="known" value=${share} aria-label=${label}></progress>` : html`<progress key="unknown" aria-label=${label}></progress>`}
      ${entry.has_compiled && html`<small>tincry is compiling its numerical code for this computer. That takes a minute or two, and is needed only once.</small>`}
    </div>`;
  }
  if (state === "done") return null;
  return html`<div class="stack">
    ${state === "failed" ? html`<${Problem} text=${entry.message} />` : html`<p class="soft">${ENDS[state]}</p>`}
    ${state !== "failed" && !entry.exists && html`<${Action} work=${() => tell("runs/again", { name })}>Go on with it<//>`}
  </div>`;
}
