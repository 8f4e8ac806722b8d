// An event's sensors side by side, beside its map. The user corrects onsets here, and the event moves.

import { counted, html, stylesheet } from "kit/html.js";
import { Action, Await, Dialog, Note, Problem, useAnswer } from "kit/parts.js";
import { ask } from "kit/server.js";
import { go, linkTo, place, refreshStudy, study, tell } from "kit/state.js";
import { useRef, useState } from "preact/hooks";
import { Lanes } from "./event-lanes.js";
import { EventMap } from "./event-map.js";
import { rerun } from "./rerun.js";

await stylesheet("./event.css", import.meta.url);

const ARRIVALS = {
  onset: "",
  threshold: "This run times each wave by its crossing of the threshold, which comes a little after its start. Mark the same point of the wave on every sensor.",
  mean: "This run times each wave midway between its start and its crossing of the threshold. Mark the same point of the wave on every sensor.",
};
const listOf = (byRow) => Object.values(byRow).filter((each) => each.onset_us !== null || each.left_out);

// Saves one after the other, so that the last is what stays.
function useSaving(question, onMoved) {
  const queue = useRef(Promise.resolve());
  const [state, setState] = useState({});
  const save = (corrections) => {
    setState({ isBusy: true });
    const saved = queue.current.then(() => tell("event/keep", { ...question, corrections }));
    const done = saved.then(() => (onMoved?.(), {}), (error) => ({ problem: error.message })).then((outcome) => queue.current === done && setState(outcome));
    queue.current = done;
  };
  return { ...state, save, settled: () => queue.current };
}

function Rerun({ run, event, count, saving, onClose }) {
  async function work() {
    await saving.settled();
    await rerun({ asked: { run } }, { onsets: true });
    onClose();
    if (place.value.screen !== "explore") go("explore");
  }
  const kept = count ? `${counted(count, "correction")} ${saving.isBusy ? "being saved" : "saved"} in this study.` : "Corrections are saved in this study.";
  const again = event.is_repeatable
    ? html`<${Action} class=${count ? "primary" : ""} work=${work} disabled=${Boolean(saving.problem)}>Run again<//>`
    : html`<span class="soft">Repeat its command or script with the study's onsets.csv.</span>`;
  return html`<span class="space soft" role="status">${kept} This run's own tables, plots and report change only with a rerun.</span>${again}`;
}

// The corrections are saved before the page turns to the new study, which draws this view anew.
function MakeStudy({ question, corrections }) {
  async function work() {
    const name = await ask("study/adopt", { run: question.run });
    await ask("event/keep", { ...question, study: name, corrections });
    const { screen, ...more } = place.value;
    go(screen, { ...more, study: name });
    await refreshStudy();
  }
  return html`<span class="space soft">A command made this run, so corrections are not saved yet. Its own tables change only with a rerun.</span>
    <${Action} class="primary" work=${work} disabled=${!corrections.length}>Keep them in a new study<//>`;
}

function Shown({ event, question, onMoved, onClose }) {
  const [byRow, setByRow] = useState(() => Object.fromEntries(event.corrections.map((each) => [each.row, each])));
  const corrections = listOf(byRow);
  const placed = useAnswer("event/place", !event.obstacle && { ...question, corrections });
  const saving = useSaving(question, onMoved);
  const changed = (row, change) => ({ ...byRow, [row]: { row, onset_us: null, left_out: false, ...byRow[row], ...change } });
  const commit = (all) => (setByRow(all), study.value && saving.save(listOf(all)));
  const hint = event.obstacle
    ? "Every sensor that heard this event, on one clock."
    : `Drag an onset, or Tab to it and press ← or →, and the event moves. ${ARRIVALS[event.arrival]}`;
  return html`
    <p class="soft">${hint}</p>
    <${Problem} text=${saving.problem ?? placed.problem} />
    <div class="event-body">
      <${Lanes} question=${question} lanes=${event.lanes} corrections=${byRow} fits=${placed.answer?.hits ?? {}}
        onDrag=${(row, change) => setByRow(changed(row, change))} onCommit=${(row, change) => commit(changed(row, change))} />
      <aside class="stack">
        ${event.map && html`<${EventMap} event=${event} placed=${placed} hasCorrections=${corrections.length > 0} />`}
        <${Note} text=${event.obstacle} kind="" />
        ${!event.map && html`<a class="button" href=${linkTo("setup", { tab: "sensors" })} onClick=${onClose}>Place the sensors</a>`}
        <${Note} text=${event.unmatched > 0 && `${counted(event.unmatched, "row")} of the corrected onsets ${event.unmatched > 1 ? "match" : "matches"} no hit of this run.`} />
      </aside>
    </div>
    <footer class="row">
      ${!event.obstacle && html`<button disabled=${!corrections.length} onClick=${() => commit({})}>Take back this event's corrections</button>`}
      ${event.obstacle ? html`<span class="space"></span>`
        : study.value ? html`<${Rerun} run=${question.run} event=${event} count=${event.elsewhere + corrections.length} saving=${saving} onClose=${onClose} />`
        : html`<${MakeStudy} question=${question} corrections=${corrections} />`}
      <button onClick=${onClose}>Close</button>
    </footer>`;
}

export function EventView({ run, row, onMoved, onClose }) {
  const question = { run, row };
  const asked = useAnswer("event/about", { ...question, study: study.value?.name ?? "" });
  // The keys that step through hits and label them belong to the screen behind.
  return html`<div class="event-view" onKeyDown=${(key) => key.stopPropagation()}>
    <${Dialog} title=${asked.answer?.title ?? "The event"} width=${1500} onClose=${onClose}>
      <${Await} asked=${asked} what="Reading the event's waveforms">${(event) => html`<${Shown} event=${event} question=${question} onMoved=${onMoved} onClose=${onClose} />`}<//>
      ${!asked.answer && html`<footer class="row"><span class="space"></span><button onClick=${onClose}>Close</button></footer>`}
    <//>
  </div>`;
}
