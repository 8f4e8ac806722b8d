// A continuous recording: its settings beside the signal, the hits that they give, and the spectrum.

import { useEffect, useMemo, useState } from "preact/hooks";
import { counted, figure, html } from "kit/html.js";
import { Await, Note, useAnswer, useRested } from "kit/parts.js";
import { Setting } from "kit/setting.js";
import { remembered, settingOf } from "kit/state.js";
import { Band } from "./stream-band.js";
import { COLOURS, Key, clamp, valueAt } from "./stream-plot.js";
import { Overview, Signal } from "./stream-signal.js";

const FEWEST_SAMPLES = 20;
const SAMPLES_AROUND_A_HIT = 400;
const SPECTRUM_WAITS_MS = 400;
const FIRST_USE = "The first count after an installation is slow to start. You need not wait.";
const FINER = ["hdt_s", "hlt_s", "pdt_s", "pretrigger_s", "max_duration_s", "noise_deviations", "floating"];
const scale = remembered("threshold-scale", "dB");

// The times in view, and the ways to change them. They stay when another channel is chosen.
function useZoom({ source, section, start_s: first, stop_s: last, rate_hz: rate }) {
  const limits = useMemo(() => [first, last], [source, section, first, last]);
  const [state, setState] = useState({});
  const rangeOf = (known) => (known.limits === limits ? known.range : limits);
  // `place` gives the length of the view, a time, and the share of the view at which that lies.
  const move = (place) =>
    setState((known) => {
      const [start, stop] = rangeOf(known);
      const [wanted, time, share] = place(stop - start, [start, stop]);
      const length = clamp(wanted, FEWEST_SAMPLES / rate, last - first);
      const begin = clamp(time - share * length, first, last - length);
      return { limits, range: [begin, begin + length] };
    });
  return {
    limits,
    range: rangeOf(state),
    whole: () => setState({}),
    by: (factor, share = 0.5) => move((length, range) => [length * factor, valueAt(share, range), share]),
    pan: (share) => move((length, range) => [length, valueAt(share, range), 0]),
    centre: (time) => move((length) => [length, time, 0.5]),
    to: (start, stop) => move(() => [stop - start, start, 0]),
    toHit: (hit) => hit && move(() => [2 * (hit[1] - hit[0]) + SAMPLES_AROUND_A_HIT / rate, (hit[0] + hit[1]) / 2, 0.5]),
  };
}

// Asks until the server has been through the whole channel.
function useSurvey(about, version) {
  const asked = useAnswer("stream/survey", about, version);
  const share = asked.answer?.share ?? 0;
  useEffect(() => void (asked.answer && !asked.isBusy && share < 1 && asked.again()), [asked.answer, asked.isBusy]);
  const isDone = share === 1 && !asked.isBusy;
  return { ...asked.answer, problem: asked.problem, again: asked.again, isDone, share: share === 1 && !isDone ? 0 : share };
}

function Count({ survey, channel }) {
  if (survey.problem) return null;
  const automatic = survey.automatic_db === null ? "The channel is silent." : `The median of the automatic threshold is ${survey.automatic_db?.toFixed(1)} dB.`;
  const found = survey.hits ? `A run finds just these on channel ${channel}.` : "Nothing reaches the threshold: lower it, or change the band.";
  const progress = survey.share ? `${Math.floor(100 * survey.share)}% of the channel is read. You need not wait.` : FIRST_USE;
  return html`<div class="tally counting" role="status">
    <div class="figure-value">${survey.share ? counted(survey.hits, "hit") : "Counting…"}${!survey.isDone && survey.share > 0 && " so far"}</div>
    ${survey.isDone
      ? html`<small>${found} ${automatic}</small>`
      : html`<progress value=${survey.share} aria-label="Reading the channel"></progress><small>${progress}</small>`}
  </div>`;
}

function InView({ view }) {
  const hits = `${counted(view.hits, "hit")} in view`;
  if (view.is_settled) return hits;
  return view.is_close ? `About ${hits}, until the count gets here` : `${hits} so far`;
}

function Tools({ asked, zoom }) {
  const view = asked.answer;
  const unit = (name) => html`<label><input type="radio" name="scale" checked=${scale.value === name} onChange=${() => (scale.value = name)} /> ${name}</label>`;
  return html`<div class="row">
    <h3>Threshold</h3>
    ${view && html`<${Key} color=${COLOURS.hit}><${InView} view=${view} /><//><${Key} color=${COLOURS.threshold} isDotted>Automatic<//>`}
    <span class="space">${asked.isBusy && html`<span class="spinner late"></span>`}</span>
    ${unit("dB")} ${unit("Volts")}
    <button disabled=${!view?.previous} onClick=${() => zoom.toHit(view.previous)}>Previous hit</button>
    <button disabled=${!view?.next} onClick=${() => zoom.toHit(view.next)}>Next hit</button>
    <button aria-label="Zoom in" onClick=${() => zoom.by(0.25)}>+</button>
    <button aria-label="Zoom out" onClick=${() => zoom.by(4)}>−</button>
    <button onClick=${zoom.whole}>Whole test</button>
  </div>`;
}

function Caption({ view, survey }) {
  const band = settingOf("detect.bandpass_hz").length ? "filtered and " : "";
  const columns = view?.width > 1 ? `the extremes of every ${figure(view.width, 9)} samples` : "every sample";
  return html`<div class="row">
    <small class="space">${view && `The signal ${band}less its baseline: ${columns}.`} ${survey.stretches > 1 && `It has ${counted(survey.stretches - 1, "gap")}.`}</small>
    <small>Wheel or <kbd>+</kbd> <kbd>−</kbd> zooms, drag or <kbd>←</kbd> <kbd>→</kbd> pans, <kbd>N</kbd> <kbd>P</kbd> go from hit to hit.</small>
  </div>`;
}

export function Continuous({ entry, about, choice }) {
  const zoom = useZoom(entry);
  const version = [settingOf("detect"), settingOf("read")];
  const survey = useSurvey(about, version);
  const between = ([start, stop]) => ({ ...about, start_s: start, stop_s: stop });
  const view = useAnswer("stream/view", between(zoom.range), [version, survey.share]);
  const spectra = useAnswer("stream/spectra", between(useRested(zoom.range, SPECTRUM_WAITS_MS)), [version, Math.ceil(3 * survey.share), survey.isDone]);
  const filter = settingOf("select.filter");
  return html`<div class="split threshold">
    <div class="card stack">
      <p class="soft">Choose how loud a burst must be to count as a hit, and which frequencies to keep.</p>
      ${choice}
      <${Count} survey=${survey} channel=${about.channel} />
      <${Note} text=${settingOf("segment.length_s") > 0 && "This study cuts streams into segments, not into these hits. The threshold only serves to count events in them."} />
      <${Note} kind="" text=${filter && `The study's filter then leaves some out: ${filter}`} />
      <${Setting} name="detect.threshold_db" />
      <${Setting} name="detect.bandpass_hz" />
      <details><summary>Timing and more</summary><div class="stack">${FINER.map((each) => html`<${Setting} name="detect.${each}" />`)}</div></details>
    </div>
    <div class="panes">
      <section class="card pane signal">
        <${Tools} asked=${survey.problem ? {} : view} zoom=${zoom} />
        <${Await} asked=${survey.problem ? survey : view} what="Reading the signal">${(answer) => html`<${Signal} view=${answer} zoom=${zoom} isInDb=${scale.value === "dB"} />`}<//>
        <${Overview} signal=${survey.signal} zoom=${zoom} />
        <${Caption} view=${view.answer} survey=${survey} />
      </section>
      <${Band} asked=${spectra} of="The spectrum at some places in the view, before filtering." />
    </div>
  </div>`;
}
