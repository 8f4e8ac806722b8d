// The runs that this screen is about, and the commands that it starts.

import { effect } from "@preact/signals";
import { html } from "kit/html.js";
import { Command } from "kit/parts.js";
import { Progress } from "kit/progress.js";
import { ensureStudy, go, isAtWork, place, remembered, study, tell } from "kit/state.js";

const awaited = remembered("teach.awaited", null);
const entries = () => study.value?.runs ?? [];
const latest = (...kinds) => entries().findLast((each) => each.exists && kinds.includes(each.kind))?.run;

// Each is the shown run if that is of its kind, and else the study's latest. `taught` has the hits that a model would learn from.
export function runsFor(run, kind) {
  const model = kind === "train" ? run : latest("train");
  const prediction = kind === "predict" ? run : latest("predict");
  const taught = kind === "predict" ? (latest("train", "analyze") ?? run) : run;
  return { run, model, prediction, taught, reviewed: kind === "predict" ? run : model };
}

export async function start(name, question) {
  await ensureStudy();
  awaited.value = await tell(name, question);
}

// A run that was started here is shown when it is done, unless the user has gone on to something else.
effect(() => {
  const entry = entries().find((each) => each.run === awaited.value);
  if (entry?.state !== "done") return;
  awaited.value = null;
  const { screen, tab = "train" } = place.peek();
  if (screen === "teach" && tab === (entry.kind === "train" ? "train" : "apply")) go(screen, { run: entry.run, tab });
});

export const isBusyWith = (kind) => entries().some((each) => each.kind === kind && isAtWork(each));

// The latest command of this kind, unless it went well.
export function Work({ kind, title }) {
  const entry = entries().findLast((each) => each.kind === kind);
  if (!entry || entry.state === "done") return null;
  return html`<section class="card stack"><h2>${isAtWork(entry) ? title : `${entry.name} did not finish`}</h2><${Progress} entry=${entry} /></section>`;
}

export function CommandOf({ run }) {
  const entry = entries().find((each) => each.run === run);
  return entry && html`<${Command} text=${entry.command} />`;
}
