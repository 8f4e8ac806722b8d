// Earlier work: the studies, and the runs that commands made beside them.

import { useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { counted, fileName, html, when } from "kit/html.js";
import { Action, Await, Empty, useAnswer } from "kit/parts.js";
import { ask } from "kit/server.js";
import { go, linkTo, study } from "kit/state.js";

const FIRST_SHOWN = 7;

async function openRun() {
  const [run] = await choosePaths({ title: "Open a folder of results", folders: true, files: false });
  if (run) go("explore", { study: null, run: await ask("home/run_folder", { run }) });
}

function Result({ result }) {
  if (!result) return html`<span class="soft">Not run yet</span>`;
  const { verdict, k, is_confounded: isConfounded, accuracy } = result;
  if (result.is_watch) return html`<span class="tag">Watched</span>`;
  if (typeof accuracy === "number") return html`<span class="tag">Model: ${Math.round(accuracy * 100)}% right</span>`;
  if (verdict === "clear") return html`<span class="tag ${isConfounded ? "warn" : "good"}">${k} clear groups${isConfounded && ", cause in doubt"}</span>`;
  if (verdict === "weak") return html`<span class="tag warn">Weak evidence of groups</span>`;
  return html`<span class="tag">${verdict === "none" ? "No distinct groups" : "Analysed"}</span>`;
}

function Entry({ entry: { name, run, inputs, runs, changed, result } }) {
  const link = run ? linkTo("explore", { study: null, run }) : linkTo(runs ? "run" : "open", { study: name, run: null });
  const origin = run ? "Made by a command" : inputs.length === 1 ? fileName(inputs[0]) : counted(inputs.length, "input");
  const facts = [origin, result?.hits && counted(result.hits, "hit"), runs > 1 && counted(runs, "run")];
  return html`<a href=${link}>
    <span><b>${name}</b><br /><small>${facts.filter(Boolean).join(" · ")}</small></span>
    <${Result} result=${result} /><small>${when(changed)}</small>
  </a>`;
}

export function Recent() {
  const asked = useAnswer("home/recent", {}, study.value?.runs.filter((each) => each.exists).length);
  const [showsAll, setShowsAll] = useState(false);
  const list = ({ folder, work }) => html`
    ${work.length === 0 && html`<${Empty} title="Nothing here yet" text="Open your recordings, or try a sample. Your work is saved as you go, and is listed here." />`}
    <nav class="recent" aria-label="Recent work">${work.slice(0, showsAll ? Infinity : FIRST_SHOWN).map((entry) => html`<${Entry} entry=${entry} />`)}</nav>
    ${!showsAll && work.length > FIRST_SHOWN && html`<button class="plain" onClick=${() => setShowsAll(true)}>Show all ${work.length}</button>`}
    <small class="kept">Kept in ${folder}</small>`;
  return html`<section class="card stack">
    <div class="row"><h2 class="space">Recent work</h2><${Action} class="plain" work=${openRun}>Open other results…<//></div>
    <${Await} asked=${asked} what="Looking for your work">${list}<//>
  </section>`;
}
