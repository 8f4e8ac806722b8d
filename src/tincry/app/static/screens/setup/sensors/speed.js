// Where the wave speed comes from.

import { useRef } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { fileName, html, when } from "kit/html.js";
import { Action, Await, useAnswer } from "kit/parts.js";
import { Setting } from "kit/setting.js";
import { change, study } from "kit/state.js";
import { BreakTable } from "./breaks.js";

const ORIGINS = { estimated: "Estimate it from the events", given: "I know it", breaks: "Calibrate on breaks at known positions", run: "Use an earlier calibration" };

export const originOf = ({ calibration, positions, speed_m_per_s: speed }) => (calibration ? "run" : positions ? "breaks" : speed === "auto" ? "estimated" : "given");

function Calibrations({ layout, sensors }) {
  const asked = useAnswer("sensors/calibrations", { study: study.value.name });
  const { calibration } = study.value.recipe.locate;
  async function use({ run, sensors: places }) {
    await change({ "locate.calibration": run, "locate.speed_m_per_s": null });
    if (!layout.file && places?.length) await sensors.replace(places);
  }
  const choose = async () => Promise.all((await choosePaths({ title: "Choose the folder of a calibrating run", folders: true })).map((run) => use({ run })));
  const choice = (each) => html`<label><input type="radio" name="calibration" checked=${each.run === calibration} onChange=${() => use(each)} />
    ${" "}${each.study && `${each.study}, `}${fileName(each.run)} ${each.began && html`<small>${when(each.began)}</small>`}</label>`;
  function list(runs) {
    const all = calibration && !runs.some(({ run }) => run === calibration) ? [{ run: calibration }, ...runs] : runs;
    if (!all.length) return html`<p>None of your studies has one yet. Run a study that calibrates on breaks, and it will be listed here.</p>`;
    return html`<div class="choices" role="radiogroup" aria-label="Earlier calibrations">${all.map(choice)}</div>`;
  }
  return html`<${Await} asked=${asked} what="Looking through your studies">${list}<//>
    <${Action} work=${choose}>Choose another run's folder…<//>
    <small>A calibration holds only while the sensors stay mounted as they were. For another specimen, give its speed under “I know it”.</small>`;
}

export function Speed({ origin, onOrigin, ...more }) {
  // Arrow keys pass through the choices, so what one of them takes out is put back on return.
  const earlier = useRef({});
  async function choose(next) {
    const { speed_m_per_s: speed, positions, calibration } = study.value.recipe.locate;
    earlier.current[origin] = { speed: speed === "auto" ? null : speed, positions: positions || null, calibration: calibration || null };
    const back = { speed: null, positions: null, calibration: null, ...earlier.current[next] };
    onOrigin(next);
    await change({ "locate.speed_m_per_s": back.speed, "locate.calibration": back.calibration });
    // Taking a table anew would drop the breaks that were added meanwhile.
    if (back.positions || positions) await more.breaks.take(back.positions);
  }
  const choice = ([name, title]) => html`<label><input type="radio" name="speed" checked=${name === origin} onChange=${() => choose(name)} /> ${title}</label>`;
  const { speed_m_per_s: speed } = study.value.recipe.locate;
  return html`<div class="choices" role="radiogroup" aria-label="Wave speed">${Object.entries(ORIGINS).map(choice)}</div>
    ${origin === "estimated" && html`<p class="soft">That takes events that reach three sensors of a line, five of a plate or six of a volume. A Vallen set-up (.vaex) brings its own speed.</p>`}
    ${(origin === "given" || speed !== "auto") && html`<${Setting} name="locate.speed_m_per_s" />`}
    ${origin === "breaks" && html`<${BreakTable} ...${more} />`}
    ${origin === "run" && html`<${Calibrations} ...${more} />`}`;
}
