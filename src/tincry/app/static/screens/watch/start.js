// What to watch, and with which sensors, load and limits.

import { useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { fileName, html, when } from "kit/html.js";
import { Action, Field, Problem, useAnswer } from "kit/parts.js";
import { ask } from "kit/server.js";
import { Setting, areSettingsSaved } from "kit/setting.js";
import { change, go, isAtWork, linkTo, place, settingOf, study, tell } from "kit/state.js";

const PURPOSE = "Follow a test while it runs: its activity, load, stage and located events, with alerts at your limits.";
const RAW = /\.(raw|bin|pcm|dat|npy)$/i;
const ENDS = { running: "Watching now", interrupted: "tincry was closed meanwhile", failed: "Ended with a fault" };

const chooseWatched = async () => (await choosePaths({ title: "The file that grows, or the folder that gains files", folders: true }))[0];
const rehearse = async () => go("watch", { study: await ask("watch/rehearse"), run: null });
const Rehearse = (more) => html`<${Action} work=${rehearse} ...${more}>Try it on a simulated test<//>`;
const Settings = ({ names }) => names.map((name) => html`<${Setting} key=${name} name=${name} />`);

function Earlier({ watches }) {
  const link = (each) => linkTo("watch", { study: each.study ?? study.value.name, run: null, shown: each.name });
  return watches?.length > 0 && html`<section class="card stack">
    <h2>Earlier watches</h2>
    <table class="list"><tbody>
      ${watches.map((each) => html`<tr>
        <td>${[each.study, each.name].filter(Boolean).join(": ")}</td><td>${when(each.began)}</td><td>${ENDS[each.state] ?? "Stopped"}</td>
        <td class="number"><a href=${link(each)}>${isAtWork(each) ? "Show it" : "Show it, or go on"}</a></td>
      </tr>`)}
    </tbody></table>
  </section>`;
}

export function Welcome() {
  const earlier = useAnswer("watch/earlier", {});
  async function begin() {
    const path = await chooseWatched();
    if (path) go("watch", { study: await ask("watch/new_study", { path }), run: null });
  }
  return html`<div class="page">
    <section class="card stack">
      <h1>Watch a running test</h1>
      <p>${PURPOSE}</p>
      <p class="soft">Choose the file that your instrument is writing. If the test has not begun, choose the folder that it will write to.</p>
      <div class="row"><${Action} class="primary large" work=${begin}>Choose a file or folder…<//><${Rehearse} class="large" /></div>
    </section>
    <${Earlier} watches=${earlier.answer} />
  </div>`;
}

function ModelChoice({ model, onChoose }) {
  const known = useAnswer("watch/models", { study: study.value.name }).answer ?? [];
  const choices = !model || known.some((each) => each.path === model) ? known : [{ path: model, title: fileName(model) }, ...known];
  const browse = async () => (await choosePaths({ title: "A model", endings: [".tincry"] })).forEach(onChoose);
  return html`<${Field} label="Model" hint="It names the stage. Make one under Teach, from an earlier test.">
      <select onChange=${({ target }) => onChoose(target.value)}>
        <option value="">None</option>
        ${choices.map((each) => html`<option value=${each.path} selected=${each.path === model}>${each.title}</option>`)}
      </select>
    <//>
    <button class="plain" onClick=${browse}>A model from elsewhere…</button>`;
}

function Recording({ path, model }) {
  const keep = (more) => go("watch", { tab: "new", path, model, ...more });
  const choose = () => chooseWatched().then((chosen) => chosen && keep({ path: chosen }));
  return html`<section class="card stack">
    <h2>Recording</h2>
    <div class="row"><${Action} class=${path ? "" : "primary"} work=${choose}>Choose a file or folder…<//><b title=${path}>${path && fileName(path)}</b></div>
    <${ModelChoice} model=${model} onChoose=${(chosen) => keep({ model: chosen })} />
    <details open=${RAW.test(path ?? "")}>
      <summary>If the file holds bare samples</summary>
      <div class="stack"><${Settings} names=${["read.raw_type", "read.raw_channels", "read.rate_hz", "read.raw_full_scale_v", "read.gain_db"]} /></div>
    </details>
  </section>`;
}

const Location = () => html`<section class="card stack">
  <h2>Location <small>optional</small></h2>
  <${Setting} name="locate.sensors" />
  <a href=${linkTo("setup", { tab: "sensors" })}>Or place the sensors on a drawing</a>
  ${settingOf("locate.sensors") && html`<p class="note">Give the speed or a calibration. A running test cannot show them.</p>
    <${Settings} names=${["locate.speed_m_per_s", "locate.calibration"]} />`}
</section>`;

function Load() {
  const onChange = ({ target }) => change({ "load.file": target.value.trim().replace(/^"(.*)"$/, "$1") || null });
  return html`<section class="card stack">
    <h2>Load <small>optional</small></h2>
    <${Setting} name="load.file" />
    ${settingOf("load.file") && html`<p class="note">Give the offset. It is 0 if both recordings start together.</p><${Setting} name="load.offset_s" />`}
    <details>
      <summary>If the machine has not begun its file</summary>
      <${Field} label="The whole path that it will have"><input value=${settingOf("load.file")} spellcheck=${false} onChange=${onChange} /><//>
    </details>
    <details><summary>If the load is on a parametric input</summary><${Setting} name="load.parametrics" /></details>
    <details>
      <summary>The size, for the stress</summary>
      <div class="stack"><${Settings} names=${["load.width_mm", "load.thickness_mm", "load.diameter_mm", "load.span_mm"]} /></div>
    </details>
  </section>`;
}

const Limits = () => html`<section class="card stack">
  <h2>Alerts <small>optional</small></h2>
  <${Settings} names=${["watch.hit_rate_above", "watch.b_value_below", "watch.historic_above", "watch.severity_above"]} />
</section>`;

export function Form({ watches }) {
  const { inputs } = study.value;
  const { model, path = inputs.length === 1 ? inputs[0] : undefined } = place.value;
  const [problem, setProblem] = useState("");
  async function start() {
    if (!(await areSettingsSaved())) return;
    await tell("watch/start", { path, model }).then((shown) => go("watch", { shown }), (error) => setProblem(error.message));
  }
  return html`<div class="page watch-form">
    <div class="row">
      <div class="space"><h1>Watch a running test</h1><p class="soft">${PURPOSE}</p></div>
      <${Rehearse} class="plain" />
      <${Action} class="primary large" disabled=${!path} title=${path ? null : "Choose a file or folder first"} work=${start}>Start watching<//>
    </div>
    <${Problem} text=${problem} />
    <div class="columns"><${Recording} path=${path} model=${model} /><${Location} /><${Load} /><${Limits} /></div>
    <${Earlier} watches=${watches.toReversed()} />
  </div>`;
}
