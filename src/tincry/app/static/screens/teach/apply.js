// Choose a model and another test, and see what the model makes of it.

import { useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { counted, fileName, html } from "kit/html.js";
import { Action, Await, Empty, Field, Note, Problem, useAnswer } from "kit/parts.js";
import { remembered, study } from "kit/state.js";
import { HELD_OUT, PredictionResult, percent } from "./result.js";
import { Work, isBusyWith, start } from "./work.js";

const MOST_LISTED = 8;
// By study.
const choices = remembered("teach.applications", {});

function Models({ models, chosen, onChoose }) {
  const isOwn = (each) => !each.study || each.study === study.value?.name;
  const option = (each) => html`<option value=${each.path}>${!isOwn(each) && `${each.study}: `}${!each.is_trained && "The clusters of "}${fileName(each.run)}</option>`;
  const group = (label, own) => own.length > 0 && html`<optgroup label=${label}>${own.map(option)}</optgroup>`;
  const chooseFile = async () => (await choosePaths({ title: "Choose a model", endings: [".tincry"] })).forEach(onChoose);
  return html`<${Field} label="Model"><select value=${chosen ?? ""} onChange=${({ target }) => onChoose(target.value)}>
      ${!chosen && html`<option value="">None yet: train one, or choose a file</option>`}
      ${group("This study", models.filter(isOwn))}${group("Other studies", models.filter((each) => !isOwn(each)))}
      ${chosen && !models.some((each) => each.path === chosen) && html`<option value=${chosen}>${chosen}</option>`}
    </select><//>
    <button class="plain" onClick=${chooseFile}>Choose a model's file…</button>`;
}

function AboutModel({ classes, hits, sources, accuracy, split, verdict }) {
  return html`<p>It knows ${classes.map((name) => html`<span class="tag">${name}</span> `)}</p>
    <p class="soft">
      It learnt from ${counted(hits, "hit")} of ${counted(sources.length, "recording")}${accuracy !== undefined && `, and was right for ${percent(accuracy)} ${HELD_OUT[split]}`}.
      It holds only for like specimens and sensors.
    </p>
    <${Note} text=${verdict === "none" && "No distinct clusters were found in that run, so these labels will mean little."} />`;
}

function Form({ models, own }) {
  const { model: picked, inputs = [] } = choices.value[study.value?.folder] ?? {};
  const choose = (changes) => (choices.value = { ...choices.value, [study.value?.folder]: { inputs, model: picked, ...changes } });
  // A choice holds until the screen is about another model of the study.
  const model = picked && picked.own === own ? picked.path : models.find((each) => each.run === own)?.path;
  const about = useAnswer("teach/model", model && { model });
  const [isFiltered, setFiltered] = useState(false);
  const chooseInputs = async () => {
    const paths = await choosePaths({ title: "Choose the other test", many: true, folders: true });
    if (paths.length) choose({ inputs: paths });
  };
  const isReady = model && inputs.length > 0 && !about.problem && !isBusyWith("predict");
  return html`<section class="card lesson" aria-label="What to apply">
    <div class="stack">
      <${Models} models=${models} chosen=${model} onChoose=${(path) => choose({ model: { path, own } })} />
      <${Problem} text=${about.problem} />${about.answer && html`<${AboutModel} ...${about.answer} />`}
      <h3>The other test</h3>
      ${inputs.length > 0 && html`<ul>${inputs.slice(0, MOST_LISTED).map((path) => html`<li title=${path}>${fileName(path)}</li>`)}${inputs.length > MOST_LISTED && html`<li>and ${inputs.length - MOST_LISTED} more</li>`}</ul>`}
      <${Action} class=${inputs.length ? "" : "primary"} work=${chooseInputs}>${inputs.length ? "Choose other recordings…" : "Choose recordings…"}<//>
      <small>They are read as this study's are. Its load curves, specimens and sensors are not used.</small>
      ${about.answer?.filter && html`<label>
        <input type="checkbox" checked=${isFiltered} onChange=${({ target }) => setFiltered(target.checked)} /> Only the hits that pass the model's filter, <code>${about.answer.filter}</code>
      </label>`}
    </div>
    <footer><${Action} class="primary large" disabled=${!isReady} work=${() => start("teach/apply", { model, inputs, filtered: isFiltered })}>Apply the model<//></footer>
  </section>`;
}

export default function Apply({ run, model, taught, prediction }) {
  const result = useAnswer("teach/result", prediction && { run: prediction });
  const text = "Choose a model and the recordings. Each hit will get a class and a confidence, and is marked if it is unlike all that the model knows.";
  return html`<div class="split">
    <${Await} asked=${useAnswer("teach/models", { run })} what="Finding the models">${(models) => html`<${Form} models=${models} own=${model ?? taught} />`}<//>
    <div class="stack">
      <${Work} kind="predict" title="Applying the model" />
      ${prediction && html`<${Await} asked=${result} what="Reading the result">${(answer) => html`<${PredictionResult} ...${answer} />`}<//>`}
      ${!prediction && !isBusyWith("predict") && html`<div class="card stack space"><${Empty} title="No model has been applied yet" text=${text} /></div>`}
    </div>
  </div>`;
}
