// The recordings, a row each. A row unfolds to all that is known of it.

import { useState } from "preact/hooks";
import { counted, figure, fileName, html } from "kit/html.js";
import { Await, Note, Problem, useAnswer } from "kit/parts.js";
import { study } from "kit/state.js";
import { Understood } from "./columns.js";

const FEW_ROWS = 12;
const FEW_NOTES = 3;
const BY_NAME = new Intl.Collator([], { numeric: true });

// As in "1–4, 7".
function ranges(numbers) {
  const firsts = numbers.filter((each) => !numbers.includes(each - 1));
  const lasts = numbers.filter((each) => !numbers.includes(each + 1));
  return firsts.map((first, at) => (first === lasts[at] ? first : `${first}${lasts[at] - first > 1 ? "–" : ", "}${lasts[at]}`)).join(", ");
}

function Details({ name, version }) {
  const asked = useAnswer("inputs/details", { study: study.value.name, name }, version);
  return html`<${Await} asked=${asked} what="Reading it">${({ facts, table, curve }) => html`<div class="stack">
    <dl>${facts.map(([heading, fact]) => html`<dt>${heading}</dt><dd>${fact}</dd>`)}</dl>
    ${table && html`<${Understood} table=${table} />`}
    ${curve && html`<p><b>Load curve</b> ${fileName(curve.file)}${curve.extent && `: ${curve.extent}`}</p><${Problem} text=${curve.problem} />`}
    ${curve?.table && html`<${Understood} table=${curve.table} />`}
  </div>`}<//>`;
}

function Row({ recording, isOpen, onToggle, version }) {
  const { name, format, hits, stream_s: streamS, channels, waveforms, rates_khz: rates, load } = recording;
  const none = html`<span class="soft">none</span>`;
  return html`<tr class=${isOpen ? "unfolded" : ""}>
      <th scope="row"><button class="plain" aria-expanded=${isOpen} onClick=${onToggle}>${name}</button></th>
      <td>${format}</td>
      <td class="number">${streamS && !hits ? html`<span class="soft">found in the run</span>` : hits.toLocaleString("en")}</td>
      <td>${ranges(channels)}</td>
      <td class="number">${streamS ? `stream of ${figure(streamS)} s` : waveforms ? waveforms.toLocaleString("en") : none}</td>
      <td class="number">${rates}</td>
      <td>${load || none}</td>
    </tr>
    ${isOpen && html`<tr class="unfolded"><td colspan="7"><${Details} name=${name} version=${version} /></td></tr>`}`;
}

export function Recordings({ recordings, version }) {
  const [unfolded, setUnfolded] = useState(recordings.length === 1 ? recordings[0].name : null);
  const [sought, setSought] = useState("");
  const shown = recordings.filter((each) => `${each.name} ${each.format}`.toLowerCase().includes(sought.toLowerCase()));
  shown.sort((first, second) => BY_NAME.compare(first.name, second.name));
  const count = (has) => recordings.filter(has).length.toLocaleString("en");
  const row = (each) => html`<${Row} key=${each.name} recording=${each} version=${version} isOpen=${each.name === unfolded}
    onToggle=${() => setUnfolded(each.name === unfolded ? null : each.name)} />`;
  return html`<section class="card recordings ${recordings.length > FEW_ROWS ? "many" : ""}" aria-label="Recordings">
    ${recordings.length > FEW_ROWS && html`<div class="row">
      <span class="soft space">${count((each) => each.waveforms || each.stream_s)} with waveforms, ${count((each) => each.load)} with a load. Choose a name to see its columns.</span>
      <input type="search" aria-label="Find a recording" placeholder="Find a recording" value=${sought} onInput=${({ target }) => setSought(target.value)} />
    </div>`}
    <div><table class="list">
      <thead><tr><th>Recording</th><th>Format</th><th class="number">Hits</th><th>Channels</th><th class="number">Waveforms</th><th class="number">Rate (kHz)</th><th>Load</th></tr></thead>
      <tbody>${shown.map(row)}</tbody>
    </table></div>
    ${!shown.length && html`<p class="soft">No recording has that in its name.</p>`}
  </section>`;
}

export function Notes({ texts, Shown = Note, noun = "more note" }) {
  const [first, rest] = [texts.slice(0, FEW_NOTES), texts.slice(FEW_NOTES)];
  const note = (text) => html`<${Shown} text=${text} />`;
  return html`${first.map(note)}${rest.length > 0 && html`<details><summary>${counted(rest.length, noun)}</summary><div class="stack">${rest.map(note)}</div></details>`}`;
}
