// Threshold and band: the choice of a recording, which is a stream or holds stored hits.

import { html, stylesheet } from "kit/html.js";
import { Await, Empty, Field, Note, useAnswer } from "kit/parts.js";
import { linkTo, remembered, settingOf, study } from "kit/state.js";
import { Continuous } from "./stream-continuous.js";
import { Stored, actsOnStoredHits } from "./stream-stored.js";

await stylesheet("./stream.css", import.meta.url);

const chosen = remembered("threshold-recording", {});
const UNCALIBRATED = "This recording's gain is not known, so its volts and dB are only relative.";
const STORED_TOO = "The stored hits of this study are detected again with these settings too. Choose their recording to see how they fare.";

function titleOf(entry, entries) {
  const namesakes = entries.filter((each) => each.source === entry.source);
  if (!entry.is_stream) return namesakes.length > 1 ? `${entry.source}, stored hits` : entry.source;
  if (namesakes.filter((each) => each.is_stream).length > 1) return `${entry.source}, section ${entry.section}`;
  return namesakes.length > 1 ? `${entry.source}, stream` : entry.source;
}

function Recordings({ entries }) {
  const titles = entries.map((each) => titleOf(each, entries));
  const usual = entries.findIndex((each) => each.is_stream || each.waveforms);
  const at = [titles.indexOf(chosen.value.title), usual, 0].find((each) => each >= 0);
  const entry = entries[at];
  const channels = entry.is_stream || entry.channels.length === 1 ? entry.channels : [null, ...entry.channels];
  const channel = channels.includes(chosen.value.channel) ? chosen.value.channel : channels[0];
  const choose = (more) => (chosen.value = { title: titles[at], channel, ...more });
  const choice = html`<div class="recording-choice">
      <${Field} label="Recording">
        <select onChange=${({ target }) => choose({ title: titles[target.selectedIndex] })}>${titles.map((each, i) => html`<option selected=${i === at}>${each}</option>`)}</select>
      <//>
      <${Field} label="Channel">
        <select onChange=${({ target }) => choose({ channel: channels[target.selectedIndex] })}>
          ${channels.map((each) => html`<option selected=${each === channel}>${each ?? "All"}</option>`)}
        </select>
      <//>
    </div>
    ${(entries.length > 1 || channels.length > 1) && html`<small>Settings hold for all recordings and channels.</small>`}
    <${Note} text=${!entry.is_calibrated && UNCALIBRATED} />
    <${Note} text=${entry.is_stream && actsOnStoredHits() && entries.some((each) => each.waveforms) && STORED_TOO} />`;
  const about = { study: study.value.name, source: entry.source, channel };
  if (entry.is_stream) return html`<${Continuous} key="stream" entry=${entry} about=${{ ...about, section: entry.section }} choice=${choice} />`;
  return html`<${Stored} key="stored" entry=${entry} entries=${entries} about=${about} choice=${choice} />`;
}

export default function ThresholdAndBand() {
  const { name, inputs } = study.value;
  const asked = useAnswer("stream/recordings", inputs.length ? { study: name } : null, [inputs, settingOf("read")]);
  const empty = html`<${Empty} title="There is no recording to look at" text="Add one, and you can try a threshold and a band on it here.">
    <a class="button primary" href=${linkTo("open")}>Go to Open</a>
  <//>`;
  if (!inputs.length) return empty;
  return html`<${Await} asked=${asked} what="Reading the recordings">${(entries) => (entries.length ? html`<${Recordings} entries=${entries} />` : empty)}<//>`;
}
