// The tab Load: which recordings have their load, and one's hits over its curve.

import { useEffect, useRef, useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { counted, figure, fileName, html, stylesheet } from "kit/html.js";
import { NumberField } from "kit/number.js";
import { Action, Await, Busy, Empty, Note, Problem, useAnswer } from "kit/parts.js";
import { Scale } from "kit/scale.js";
import { ask } from "kit/server.js";
import { change, linkTo, place, settingOf, study, tell, whenSaved } from "kit/state.js";
import { NoRecordings, TABLE_ENDINGS } from "./specimens.js";

await stylesheet("./load.css", import.meta.url);

const seconds = (value) => `${figure(Number(value.toFixed(2)), 12)} s`;
// Of each state: its tag, the tag's colour, and what it means.
const STATES = {
  sure: ["Found", "good", (about) => `tincry is sure of the offset, ${seconds(about.offset_s)}. It found it by ${about.found_by}.`],
  given: ["Set by you", "good", (about) => `The offset is yours. ${about.is_sure ? `tincry itself finds ${seconds(about.candidates[0].offset_s)}.` : "tincry itself cannot tell it from the data."}`],
  unsure: ["Needs an offset", "warn", () => "The data do not show how the clocks differ, so these hits get no load until you choose. The dashed curve is a guess: take one of the offsets below, or drag it until the hits follow the load."],
  recorded: ["Recorded", "good", () => "The AE instrument recorded the load, so there is no offset to find."],
  by_load: ["By its load", "good", () => "Each hit is laid on the machine's curve by the load that was recorded with it, as its time does not serve."],
  needs_scale: ["Needs a scale", "warn", () => "These hits have no times, so the load file can only be laid on them by a load that was recorded with each. Give that input's scale below."],
  unscaled: ["Input not used", "quiet", () => "The AE instrument recorded an input. If that is the load, give its scale below."],
  none: ["No load", "quiet", () => "This recording has no load. Without one, the hits are analysed against time. If the testing machine saved a curve, choose its file."],
  no_hits: ["No hits", "quiet", () => "This recording has no hits to lay the load on. If it is a continuous signal, try a lower threshold."],
  fault: ["Problem", "bad"],
};
const needsAttention = (state) => !state.is_excluded && ["unsure", "needs_scale", "fault"].includes(state.kind);

// A long series comes in parts. The former states stay until the new ones are there.
function useStates(version) {
  const [listing, setListing] = useState({});
  useEffect(() => {
    let isWanted = true;
    async function read(known) {
      const { names, states } = await ask("load/states", { study: study.value.name, first: known.length });
      if (!isWanted) return;
      const all = [...known, ...states];
      setListing((old) => ({ answer: { names, states: [...all, ...(old.answer?.states.slice(all.length) ?? [])] } }));
      if (all.length < names.length) await read(all);
    }
    whenSaved().then(() => read([])).catch((error) => isWanted && setListing({ problem: error.message }));
    return () => (isWanted = false);
  }, [version]);
  return listing;
}

function Tag({ state }) {
  if (!state) return html`<span class="spinner"></span>`;
  const [text, colour] = state.is_excluded ? ["Excluded", "quiet"] : STATES[state.kind];
  return html`<span class="tag ${colour}">${text}</span>`;
}

function Recordings({ names, states, chosen, onChoose }) {
  const waiting = states.filter(needsAttention).length;
  const loaded = states.filter((state) => STATES[state.kind][1] === "good").length;
  const outcome = waiting ? `${counted(waiting, "needs", "need")} your attention` : `${loaded} of ${names.length} with a load`;
  const summary = states.length < names.length ? `Looking at ${states.length + 1} of ${names.length}…` : outcome;
  function onKeyDown(event) {
    const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
    if (next) (event.preventDefault(), next.focus(), next.click());
  }
  return html`<section class="card stack">
    <h2 role="status">${summary}</h2>
    <small>Each hit gets the load at its moment, so the machine's clock must be laid on the AE clock.</small>
    <div class="recordings" role="group" aria-label="Recordings" onKeyDown=${onKeyDown}>
      ${names.map(
        (name, at) => html`<button aria-current=${name === chosen} tabindex=${name === chosen ? 0 : -1} onClick=${() => onChoose(name)}>
          <span title=${name}>${name}</span><${Tag} state=${states[at]} />
        </button>`,
      )}
    </div>
  </section>`;
}

function Offset({ about, offset, onSet }) {
  const candidate = ({ offset_s: value, found_by: reason }) =>
    html`<button class="candidate" aria-pressed=${about.offset_s === value} onClick=${() => onSet(value)}><b>${seconds(value)}</b> <small>${reason}</small></button>`;
  return html`<div class="row">
    <label title="The AE time at which the load file's time is 0"><b>Offset (s) </b><${NumberField} value=${offset === undefined ? "" : Number(offset.toFixed(4))} placeholder="not set" onEnter=${onSet} /></label>
    ${!about.is_sure && about.candidates.map(candidate)}
    ${about.own_offset_s !== null && html`<button onClick=${() => onSet(null)}>Leave it to tincry</button>`}
  </div>`;
}

function Recording({ about, isFresh, LoadChart, onSaved }) {
  // Where the curve has been moved to, until the answer that knows of it is there.
  const [moved, setMoved] = useState();
  const [unsaved, saving] = [useRef(), useRef(0)];
  useEffect(() => void (isFresh && unsaved.current === undefined && !saving.current && setMoved()), [about, isFresh]);
  async function save(name, question) {
    saving.current += 1;
    await tell(`load/${name}`, question).finally(() => ((saving.current -= 1), onSaved()));
  }
  const setOffset = (value) => (setMoved(value ?? undefined), (unsaved.current = undefined), save("set_offset", { source: about.name, offset_s: value }));
  const onMove = (value) => setMoved((unsaved.current = value));
  const onSettle = () => unsaved.current === undefined || setOffset(unsaved.current);
  const setFile = (path) => save("set_file", { source: about.name, path });
  const useNoFile = () => (about.file_beside ? save("use_no_file", { source: about.name }) : setFile(null));
  const chooseFile = async () => Promise.all((await choosePaths({ title: `The load curve of ${about.name}`, endings: TABLE_ENDINGS })).map(setFile));
  const offset = moved ?? about.offset_s ?? about.own_offset_s ?? undefined;
  const [, colour, meaning] = STATES[about.kind];
  const [shownInput, showInput] = useState();
  const input = about.inputs.find((each) => each.name === shownInput);
  const own = input?.line ?? about.recorded ?? about.inputs[0]?.line;
  const chart = { about, own, offset: offset ?? about.candidates[0]?.offset_s ?? 0, isTrial: offset === undefined, onMove, onSettle };
  const setScale = (name, given) => (showInput(), save("set_scale", { input: name, meaning: given }));
  const forgetScales = () => change({ "load.parametrics": null }).then(onSaved);
  const scaleOf = (each) =>
    html`<div class="row" key=${each.name}>
      <b>${each.name.toUpperCase()}:</b>
      ${each.is_in_table
        ? html`<span class="soft">Its scale is in the table of specimens.</span>`
        : html`<${Scale} name=${each.name} isVolts=${Boolean(each.unit)} meaning=${each.meaning} onChange=${(meaning) => setScale(each.name, meaning)} /><small>in all recordings</small>`}
      ${about.inputs.length > 1 && html`<button class="plain" disabled=${own === each.line} onClick=${() => showInput(each.name)}>Draw it</button>`}
    </div>`;

  return html`<div class="row">
      <h2>${about.name}</h2>
      <span class="soft space" title=${about.file}>${about.file && `Load file: ${fileName(about.file)}`}</span>
      ${about.file_beside && about.file !== about.file_beside && html`<${Action} class="plain" work=${() => setFile(null)}>Use ${fileName(about.file_beside)} again<//>`}
      ${about.file && html`<${Action} class="plain" work=${useNoFile}>Use no load file<//>`}
      <${Action} work=${chooseFile}>${about.file ? "Choose another load file…" : "Choose a load file…"}<//>
    </div>
    ${about.problem ? html`<${Problem} text=${about.problem} />` : html`<div class="note verdict ${colour}" role="status">${meaning(about)}</div>`}
    ${about.problem && Object.keys(settingOf("load.parametrics")).length > 0 && html`<${Action} work=${forgetScales}>Forget the scales of all inputs<//>`}
    ${about.doubts?.map((text) => html`<${Note} text=${text} />`)}
    ${about.has_chart && (LoadChart ? html`<${LoadChart} key=${about.file} ...${chart} />` : html`<${Busy} what="Drawing the hits" />`)}
    ${!about.has_chart && html`<${Empty} title="Nothing to lay over the hits yet" text=${about.problem ? "" : "This is a continuous signal. Once it has a load, its hits are detected and drawn here."} />`}
    ${about.machine && about.has_times && html`<${Offset} about=${about} offset=${offset} onSet=${setOffset} />`}
    ${about.inputs.length > 0 && html`<div class="stack inputs">${about.inputs.map(scaleOf)}</div>`}`;
}

function Detail({ name, version, ...more }) {
  const asked = useAnswer("load/about", { study: study.value.name, source: name }, version);
  return html`<${Await} asked=${asked} what="Laying the load on the hits">${(about) => html`<${Recording} about=${about} isFresh=${!asked.isBusy} ...${more} />`}<//>`;
}

function Series() {
  const [version, setVersion] = useState(0);
  const onSaved = () => setVersion((old) => old + 1);
  const listing = useStates(version);
  // Plotly is large, and the other tabs can do without it.
  const [chart, setChart] = useState();
  useEffect(() => void import("./load-chart.js").then(setChart), []);
  const { names = [], states = [] } = listing.answer ?? {};
  const choose = (source) => location.replace(linkTo("setup", { tab: "load", source }));
  const asked = names.find((name) => name === place.value.source);
  const chosen = asked ?? states.find(needsAttention)?.name ?? names[0];
  // The first that needs the user is shown, and stays so once it is mended.
  const keep = () => asked || choose(chosen);
  return html`<${Await} asked=${{ ...listing, again: onSaved }} what="Looking for the loads">${() =>
    html`<div class="split load">
      <${Recordings} names=${names} states=${states} chosen=${chosen} onChoose=${choose} />
      <section class="card stack" onPointerDown=${keep} onFocusIn=${keep}><${Detail} key=${chosen} name=${chosen} version=${version} LoadChart=${chart?.LoadChart} onSaved=${onSaved} /></section>
    </div>`}<//>`;
}

export default function Load() {
  return study.value.inputs.length ? html`<${Series} />` : html`<${NoRecordings} />`;
}
