// Hits that an instrument stored: they can be left out by amplitude, or filtered and detected again in their waveforms.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { axis } from "kit/chart.js";
import { counted, figure, html } from "kit/html.js";
import { Await, Empty, Field, Note, useAnswer } from "kit/parts.js";
import { Setting } from "kit/setting.js";
import { change, settingOf, tell } from "kit/state.js";
import { Band } from "./stream-band.js";
import { COLOURS, Handle, Key, Plot, dbRange, fromDb, levelScale, peaksOf, percent, pointerIn, shareOf, timeUnit, voltTrace, voltUnit } from "./stream-plot.js";

// By the values of the column `left_out`.
const FATES = {
  "removed by the filter": "left out by the filter",
  "not detected again": "left out, no longer reaching the threshold",
  "no waveform": "left out for lack of a waveform",
  "sensor-test pulse": "left out as sensor tests",
};
const setFloor = (decibels) => tell("stream/set_floor", { floor_db: decibels });
const setThreshold = (decibels) => change({ "detect.threshold_db": decibels });
export const actsOnStoredHits = () => (settingOf("detect.stored_hits") === "auto" ? settingOf("detect.bandpass_hz").length > 0 : settingOf("detect.stored_hits"));
const givenThreshold = () => (settingOf("detect.threshold_db") === "auto" ? null : settingOf("detect.threshold_db"));
// The loudest are often clipped.
const loudAmong = (hits) => [...hits].sort((a, b) => a.amplitude_db - b.amplitude_db)[Math.floor(0.9 * hits.length)];
const rowsOf = (points) => points.hit_id.map((_, i) => Object.fromEntries(Object.entries(points).map(([name, values]) => [name, values[i]])));

function amplitudesOf(found, hits) {
  const dots = (own, color) => ({ x: own.map((each) => each.at), y: own.map((each) => each.amplitude_db), mode: "markers", marker: { color, size: 5, opacity: 0.75 } });
  const [first, last] = [Math.min(...found.points.at), Math.max(...found.points.at)];
  const room = 0.02 * (last - first) || 1;
  return {
    traces: [dots(hits.filter((each) => !each.is_kept), COLOURS.faint), dots(hits.filter((each) => each.is_kept), COLOURS.signal)],
    xaxis: axis(found.has_times ? "Time (s)" : "Hit, in the order of the file", { range: [first - room, last + room] }),
    yaxis: axis("Amplitude (dB)", { range: dbRange([...found.points.amplitude_db, found.floor_db, found.stated_db, givenThreshold()]) }),
  };
}

// The threshold where hits are detected again, and else the least amplitude, which shows in both cases once it is set.
function Lines({ found, range }) {
  const [scale, given] = [levelScale(range), givenThreshold()];
  const line = (label, value, resting, unset, save, kind = "") => {
    const text = (decibels, isMoved) => (value === null && !isMoved ? unset : `${label} ${decibels.toFixed(1)} dB`);
    return html`<${Handle} label="${label} line" kind="${kind} ${value === null ? "idle" : ""}" value=${value ?? resting} scale=${scale} text=${text} save=${save} />`;
  };
  const stated = found.stated_db === null ? "Drag up to set a threshold" : `The file's threshold, ${figure(found.stated_db, 3)} dB`;
  return html`${found.is_again && line("Threshold", given, found.stated_db ?? range[0] + 1, stated, setThreshold)}
  ${(!found.is_again || found.floor_db !== null) && line("Least amplitude", found.floor_db, range[0] + 1, "Drag up to leave out weak hits", setFloor, "second")}`;
}

function Amplitudes({ found, hits, picked, pick }) {
  const drawn = useMemo(() => amplitudesOf(found, hits), [found]);
  const placeOf = (hit) => ({ x: shareOf(hit.at, drawn.xaxis.range), y: shareOf(hit.amplitude_db, drawn.yaxis.range) });
  function onPointerDown(event) {
    const [pointer, { clientWidth, clientHeight }] = [pointerIn(event.currentTarget, event), event.currentTarget];
    const away = (hit) => Math.hypot((placeOf(hit).x - pointer.x) * clientWidth, (placeOf(hit).y - pointer.y) * clientHeight);
    pick(hits.filter((each) => each.has_waveform).reduce((nearest, each) => (away(each) < away(nearest) ? each : nearest)));
  }
  return html`<${Plot} figure=${drawn} label="The hits' amplitudes" over=${picked ? { onPointerDown } : {}}>
    ${picked && html`<div class="ring" style="left: ${percent(placeOf(picked).x)}; bottom: ${percent(placeOf(picked).y)}"></div>`}
    <${Lines} found=${found} range=${drawn.yaxis.range} />
  <//>`;
}

function waveformOf({ before, after, width, threshold_db: thresholdDb }) {
  const [unit, perSecond] = timeUnit(before.at.at(-1) - before.at[0]);
  const [volts, perVolt] = voltUnit(Math.max(...peaksOf(before)));
  const x = before.at.map((each) => each * perSecond);
  const traces = [voltTrace(x, before, width, perVolt, after ? "#c3cbd4" : COLOURS.signal), after && voltTrace(x, after, width, perVolt, COLOURS.signal)];
  const level = (sign) => ({ x: [x[0], x.at(-1)], y: Array(2).fill(sign * fromDb(thresholdDb) * perVolt), mode: "lines", line: { color: COLOURS.threshold, width: 1 } });
  const levels = thresholdDb === null ? [] : [1, -1].map(level);
  return { traces: [...traces.filter(Boolean), ...levels], xaxis: axis(`Time (${unit})`), yaxis: axis(`Signal (${volts})`) };
}

function Waveform({ study, version, hits, picked, pick }) {
  const asked = useAnswer("stream/waveform", picked && { study, hit_id: picked.hit_id }, version);
  const drawn = useMemo(() => asked.answer && waveformOf(asked.answer), [asked.answer]);
  const others = hits.filter((each) => each.has_waveform);
  const step = (by, label, sign) => html`<button aria-label=${label} onClick=${() => pick(others.at((others.indexOf(picked) + by) % others.length))}>${sign}</button>`;
  return html`<section class="card pane">
    <div class="row">
      <h3>Waveform</h3>
      <span class="soft space">${picked && `${picked.amplitude_db.toFixed(1)} dB${picked.is_kept ? "" : ", left out"}`}</span>
      ${asked.answer?.after && html`<${Key} color="#c3cbd4">Stored<//><${Key} color=${COLOURS.signal}>Filtered<//>`}
      ${picked && html`${step(-1, "Previous hit", "‹")}${step(1, "Next hit", "›")}`}
    </div>
    <${Await} asked=${asked} what="Reading the waveform">${() => html`<${Plot} figure=${drawn} label="A hit's waveform" />`}<//>
  </section>`;
}

function Tally({ found, isBusy }) {
  if (!found) return null;
  const isSample = found.looked_at < found.hits;
  const amount = (count) => (isSample ? `${figure((100 * count) / found.looked_at, 2)}%` : count.toLocaleString("en"));
  return html`<div class="tally" role="status" aria-busy=${isBusy}>
    <div class="figure-value">${isSample && "About "}${amount(found.kept)} of ${found.hits.toLocaleString("en")} kept</div>
    ${Object.entries(found.left_out).map(([reason, count]) => html`<small>${amount(count)} ${FATES[reason] ?? reason}.</small>`)}
    ${isSample && html`<small>From ${counted(found.looked_at, "hit")} spread over the test. A run measures them all.</small>`}
    ${found.other_filter && html`<small>The study's filter also asks for ${found.other_filter}${found.filter_waits ? ", which only a run can tell" : ""}.</small>`}
  </div>`;
}

function Floor({ value }) {
  const input = useRef();
  useLayoutEffect(() => void (input.current.value = value ?? ""), [value]);
  const onChange = ({ target }) => target.reportValidity() && setFloor(target.value === "" ? null : target.valueAsNumber);
  return html`<${Field} label="Least amplitude (dB)" hint="Weaker hits are left out of the analysis.">
    <input ref=${input} type="number" step="any" min="-200" max="300" placeholder="none" onChange=${onChange} />
  <//>`;
}

function Again({ isOn, entries }) {
  const hasStreams = entries.some((each) => each.is_stream);
  const lacking = entries.reduce((sum, each) => sum + (each.is_stream ? 0 : each.hits - each.waveforms), 0);
  // Streams keep their threshold and band.
  const off = hasStreams ? { "detect.stored_hits": false } : { "detect.stored_hits": null, "detect.bandpass_hz": null, "detect.threshold_db": null };
  const onChange = ({ target }) => change(target.checked ? { "detect.stored_hits": true } : off);
  const effect = "Each waveform is filtered and measured anew, so amplitudes, durations and counts change. No new hit can be found.";
  return html`<div class="field">
      <label><input type="checkbox" checked=${isOn} onChange=${onChange} /> Detect again in the waveforms</label>
      <small>${isOn ? effect : "For a band, or to measure at another threshold. Until then, the instrument's values stay."}</small>
    </div>
    ${isOn && html`<${Note} text=${lacking > 0 && `This leaves out ${counted(lacking, "hit")} without a waveform, in the whole study.`} />
      <${Setting} name="detect.threshold_db" hint="Without one, each hit keeps the file's, or else gets a tenth of its peak." />
      <${Setting} name="detect.bandpass_hz" />`}`;
}

export function Stored({ entry, entries, about, choice }) {
  const version = ["detect", "read", "select", "measure"].map(settingOf);
  const asked = useAnswer("stream/amplitudes", about, version);
  const spectra = useAnswer("stream/stored_spectra", entry.waveforms ? about : null, settingOf("read"));
  const found = asked.answer;
  const hits = useMemo(() => (found ? rowsOf(found.points) : []), [found]);
  const [pickedId, setPickedId] = useState(null);
  const shown = hits.filter((each) => each.has_waveform);
  const picked = shown.find((each) => each.hit_id === pickedId) ?? loudAmong(shown);
  useLayoutEffect(() => setPickedId(picked?.hit_id), [picked?.hit_id]);
  const pick = (hit) => setPickedId(hit.hit_id);
  const isAgain = actsOnStoredHits();
  const none = html`<${Empty} title="These hits have no amplitudes" text="If the file has a column of them, say so under Open." />`;
  const draw = () => (hits.length ? html`<${Amplitudes} found=${found} hits=${hits} picked=${picked} pick=${pick} />` : none);
  const hasWaveforms = entry.waveforms > 0 && spectra.answer !== null && (!found || picked);
  return html`<div class="split threshold">
    <div class="card stack">
      <p class="soft">These hits are found already. Leave out weak ones${entry.waveforms ? ", or filter their waveforms" : ""}.</p>
      ${choice}
      <${Tally} found=${found} isBusy=${asked.isBusy} />
      <${Floor} value=${found?.floor_db} />
      ${entries.some((each) => each.waveforms) && html`<${Again} isOn=${isAgain} entries=${entries} />`}
      ${!isAgain && givenThreshold() !== null && html`<${Setting} name="detect.threshold_db" hint="It leaves out none of these hits unless they are detected again." />`}
      ${!entry.waveforms && html`<small>These hits have no waveforms, so a band or another threshold cannot be tried on them.</small>`}
    </div>
    <div class="panes">
      <section class="card pane signal">
        <div class="row">
          <h3>Amplitudes</h3>
          <span class="soft space">${found?.is_again && entry.waveforms > 0 && "As measured again. "}${picked && "Click a hit to see its waveform."}</span>
          ${asked.isBusy && found && html`<span class="spinner late"></span>`}
          <${Key} color=${COLOURS.signal}>Kept<//><${Key} color=${COLOURS.faint}>Left out<//>
        </div>
        <${Await} asked=${asked} what="Measuring the hits">${draw}<//>
      </section>
      ${hasWaveforms && html`<div class="pair">
        <${Band} asked=${spectra} of="" alongside=${settingOf("detect.stored_hits") === false ? { "detect.stored_hits": null } : {}} />
        ${!asked.problem && html`<${Waveform} study=${about.study} version=${version} hits=${hits} picked=${picked} pick=${pick} />`}
      </div>`}
    </div>
  </div>`;
}
