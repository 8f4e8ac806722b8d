// The band, as two edges over the spectra of hits and noise.

import { useMemo } from "preact/hooks";
import { axis } from "kit/chart.js";
import { figure, html } from "kit/html.js";
import { Await } from "kit/parts.js";
import { change, settingOf } from "kit/state.js";
import { COLOURS, Handle, Key, Plot, clamp, dbRange, percent, shareOf, valueAt } from "./stream-plot.js";

const STEP = 1.1;
const ROOM_FOR_LABELS = 0.25;

function figureOf({ frequency_hz: frequencies, hits_db: hits, noise_db: noise }) {
  const x = frequencies.map((each) => each / 1e3);
  const line = (y, color) => ({ x, y, mode: "lines", line: { color, width: 1.3 } });
  const [bottom, top] = dbRange([...(hits ?? []), ...(noise ?? [])]);
  const tickvals = [-3, -2, -1, 0, 1, 2, 3, 4, 5].flatMap((power) => [1, 2, 5].map((each) => each * 10 ** power));
  return {
    traces: [line(noise ?? [], COLOURS.faint), line(hits ?? [], COLOURS.hit)],
    xaxis: axis("Frequency (kHz)", { type: "log", range: [x[0], x.at(-1)].map(Math.log10), tickvals, ticktext: tickvals.map((each) => figure(each)) }),
    yaxis: axis("Level (dB)", { range: [bottom, top + ROOM_FOR_LABELS * (top - bottom)] }),
  };
}

// An edge at its end of the axis filters nothing. Neither can pass the other.
function edgeScale(frequencies, least, most) {
  const [lowest, highest] = [frequencies[0], frequencies.at(-1)];
  const range = [lowest, highest].map(Math.log);
  const snapped = (hertz) => (hertz <= 1.02 * lowest ? 0 : hertz >= 0.98 * highest ? highest : Number(hertz.toPrecision(2)));
  const allowed = (hertz) => snapped(clamp(hertz, least, most));
  return {
    shareOf: (hertz) => clamp(shareOf(Math.log(hertz), range), 0, 1),
    valueAt: (share) => allowed(Math.exp(valueAt(share, range))),
    stepped: (hertz, steps) => allowed(clamp(hertz, lowest, highest) * STEP ** steps),
  };
}

function Edges({ spectra, alongside }) {
  const drawn = useMemo(() => figureOf(spectra), [spectra]);
  const { frequency_hz: frequencies } = spectra;
  const [lowest, highest] = [frequencies[0], frequencies.at(-1)];
  const band = settingOf("detect.bandpass_hz");
  const [low, high] = band.length ? band : [0, highest];
  const save = (from, to) => change(from === 0 && to >= highest ? { "detect.bandpass_hz": null } : { "detect.bandpass_hz": [from, to], ...alongside });
  const [lower, upper] = [edgeScale(frequencies, 0, Math.min(high, highest) / STEP), edgeScale(frequencies, Math.max(low, lowest) * STEP, highest)];
  return html`<${Plot} figure=${drawn} label="The spectra of hits and noise">
    <${Handle} isUpright label="Lower edge of the band" value=${low} scale=${lower} save=${(hertz) => save(hertz, high)}
      text=${(hertz) => (hertz ? `from ${figure(hertz / 1e3)} kHz` : "no lower edge")}
      extra=${(hertz) => html`<div class="shade" style="left: 0; width: ${percent(lower.shareOf(hertz))}"></div>`} />
    <${Handle} isUpright kind="second" label="Upper edge of the band" value=${high} scale=${upper} save=${(hertz) => save(low, hertz)}
      text=${(hertz) => (hertz < highest ? `to ${figure(hertz / 1e3)} kHz` : "no upper edge")}
      extra=${(hertz) => html`<div class="shade" style="right: 0; left: ${percent(upper.shareOf(hertz))}"></div>`} />
  <//>`;
}

// `alongside` are settings to save with a band.
export function Band({ asked, of, alongside = {} }) {
  return html`<section class="card pane band">
    <div class="row">
      <h3>Band</h3><span class="soft space">${of} Drag the edges to shut out noise.</span>
      ${asked.answer?.hits_db && html`<${Key} color=${COLOURS.hit}>Hits<//>`}
      ${asked.answer?.noise_db && html`<${Key} color=${COLOURS.faint}>Noise<//>`}
    </div>
    <${Await} asked=${asked} what="Taking the spectrum">${(spectra) => spectra && html`<${Edges} spectra=${spectra} alongside=${alongside} />`}<//>
  </section>`;
}
