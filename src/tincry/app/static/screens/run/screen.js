// Run: start the analysis, follow it, and see or compare what the runs found.

import { useState } from "preact/hooks";
import { counted, duration, fileName, html, stylesheet, when } from "kit/html.js";
import { Action, Command, Dialog, Empty } from "kit/parts.js";
import { Progress } from "kit/progress.js";
import { Setting, areSettingsSaved, ownTexts } from "kit/setting.js";
import { go, isAtWork, linkTo, place, study, tell } from "kit/state.js";
import { Contrast } from "./contrast.js";
import { Findings } from "./findings.js";
import { Picture } from "./picture.js";

await stylesheet("./run.css", import.meta.url);

const KINDS = { analyze: "Analysis", compare: "Methods compared", train: "Model", predict: "Prediction", watch: "Watch", simulate: "Simulation" };
const STATES = { waiting: ["Waiting", ""], running: ["Running", ""], failed: ["Failed", "bad"], cancelled: ["Cancelled", "warn"], interrupted: ["Interrupted", "warn"] };

async function start(command) {
  if (await areSettingsSaved()) go("run", { run: null, shown: fileName(await tell(`runs/${command}`)) });
}

function Start() {
  const { inputs } = study.value;
  const changed = Object.keys(ownTexts.value).length;
  return html`<section class="card stack">
    <p>
      <a href=${linkTo("open")}>${inputs.length === 1 ? fileName(inputs[0]) : counted(inputs.length, "input")}</a>${", "}
      <a href=${linkTo("setup", { tab: "settings" })}>${changed ? `${counted(changed, "setting")} changed` : "default settings"}</a>
    </p>
    <${Setting} name="cluster.k" />
    <${Setting} name="select.filter" />
    <div class="row">
      <${Action} class="primary large" work=${() => start("analyze")}>Run analysis<//>
      <${Action} class="plain" title="Tries several clusterers and features side by side. It takes longer." work=${() => start("compare")}>Compare methods<//>
    </div>
  </section>`;
}

function List({ shown }) {
  const runs = study.value.runs.toReversed();
  return html`<nav class="card runs" aria-label="Runs" hidden=${!runs.length}>
    ${runs.map((each) => {
      const [state, kind] = STATES[each.state] ?? [];
      return html`<a key=${each.name} href=${linkTo("run", { shown: each.name })} aria-current=${each === shown}>
        <span class="row"><b>${each.name}</b><span class="soft space">${KINDS[each.kind]}</span>${state && html`<span class="tag ${kind}">${state}</span>`}</span>
        <small>${when(each.began)}${each.state === "done" && each.seconds && ` · took ${duration(each.seconds)}`}</small>
      </a>`;
    })}
  </nav>`;
}

function Delete({ entry }) {
  const [isAsking, setAsking] = useState(false);
  const remove = async () => {
    await tell("runs/delete", { name: entry.name });
    go("run", { run: null });
  };
  return html`<button class="plain" onClick=${() => setAsking(true)}>Delete</button>
    ${isAsking && html`<${Dialog} title=${`Delete ${entry.name}?`} onClose=${() => setAsking(false)}>
      <p>Its report, tables and model are deleted for good. Your recordings, settings, labels and saved figures stay.</p>
      <div class="row"><span class="space"></span><button onClick=${() => setAsking(false)}>Keep it</button><${Action} class="primary" work=${remove}>Delete it<//></div>
    <//>`}`;
}

function Details({ entry }) {
  const others = study.value.runs.filter((each) => each.exists && each !== entry && !isAtWork(each));
  const other = others.find((each) => each.name === place.value.beside);
  const [earlier, later] = study.value.runs.filter((each) => each === entry || each === other);
  const isFinished = entry.exists && !isAtWork(entry);
  return html`<section class="card stack" aria-label=${entry.name} data-state=${entry.state}>
    <div class="row">
      <h1 class="space">${entry.name}${other && ` beside ${other.name}`}</h1>
      ${!isAtWork(entry) && html`<${Delete} entry=${entry} />`}
      ${isFinished && others.length > 0 && html`<select aria-label="Compare with" onChange=${({ target }) => go("run", { shown: entry.name, beside: target.value })}>
        <option value="">${other ? "Alone" : "Compare with…"}</option>
        ${others.map((each) => html`<option selected=${each === other}>${each.name}</option>`)}
      </select>`}
      ${isFinished && html`<a class="button" href=${linkTo("publish", { run: entry.run, tab: "report" })}>Read the report</a>
        <a class="button primary" href=${linkTo("explore", { run: entry.run })}>Explore the hits</a>`}
    </div>
    <${Progress} entry=${entry} />
    ${isAtWork(entry) && html`<p class="soft">You can go on working in the other steps meanwhile.</p>`}
    ${entry.state === "failed" && !entry.exists && html`<p class="soft">Nothing was lost. Mend this under Open or Set up, and run again.</p>`}
    ${isFinished && (other ? html`<${Contrast} first=${earlier} second=${later} />` : html`<div class="outcome"><${Findings} run=${entry.run} /><${Picture} run=${entry.run} /></div>`)}
    <${Command} text=${entry.command} />
  </section>`;
}

export default function Run() {
  const { runs } = study.value;
  const shown = runs.find((each) => each.name === place.value.shown) ?? runs.at(-1);
  const welcome = "tincry finds the hits, gives them their load and place, groups them, and says how far to trust the groups. Each run is kept, so you can try settings freely.";
  return html`<div class="screen">
    <div class="split" style="--side: 340px">
      <div class="stack"><${Start} /><${List} shown=${shown} /></div>
      ${shown ? html`<${Details} key=${shown.name} entry=${shown} />` : html`<div class="card stack"><${Empty} title="Ready to run" text=${welcome} /></div>`}
    </div>
  </div>`;
}
