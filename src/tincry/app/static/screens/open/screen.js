// Open: a study's inputs, how they were understood, and the questions that they raise.

import { useLayoutEffect } from "preact/hooks";
import { counted, html, stylesheet } from "kit/html.js";
import { Action, Await, Empty, Problem, useAnswer } from "kit/parts.js";
import { linkTo, study } from "kit/state.js";
import { Answers } from "./answers.js";
import { Inputs, Unused, addInputs } from "./files.js";
import { Question } from "./questions.js";
import { Notes, Recordings } from "./recordings.js";

await stylesheet("./open.css", import.meta.url);

function summaryOf({ recordings, questions }) {
  const needed = questions.filter((each) => each.is_needed).length;
  if (needed) return `tincry needs ${needed === 1 ? "an answer" : `${needed} answers`} to read ${recordings.length ? "all of " : ""}your files.`;
  if (!recordings.length) return "None of these files could be read.";
  const hits = recordings.reduce((sum, each) => sum + each.hits, 0);
  return `${counted(recordings.length, "recording")}${hits ? ` with ${counted(hits, "hit")}` : ""}. Check that all was understood as you meant it.`;
}

function Survey({ survey, version }) {
  const { recordings, questions, faults, notes } = survey;
  const isNeeded = questions.some((each) => each.is_needed);
  // A form that is answered goes, and would leave the keyboard nowhere.
  useLayoutEffect(() => void (document.activeElement === document.body && document.querySelector(".needed :is(select, input), .open a.primary")?.focus()), []);
  return html`
    <div class="row">
      <h2 class="space" role="status">${summaryOf(survey)}</h2>
      ${recordings.length > 0 && html`<a class="button" href=${linkTo("run")}>Skip to Run</a><a class="button ${isNeeded ? "" : "primary"}" href=${linkTo("setup")}>Next: Set up</a>`}
    </div>
    ${questions.map((each) => html`<section class="card question ${each.is_needed ? "needed" : ""}" key=${each.key + version}><${Question} question=${each} survey=${survey} /></section>`)}
    <${Notes} texts=${faults} Shown=${Problem} noun="more fault" />
    ${recordings.length > 0 && html`<${Recordings} recordings=${recordings} version=${version} />`}
    <${Notes} texts=${notes} />`;
}

export default function Open() {
  const { name, inputs, recipe } = study.value;
  const version = JSON.stringify([inputs, recipe.read, recipe.load, recipe.select.filter]);
  const asked = useAnswer("inputs/survey", inputs.length ? { study: name } : null, version);
  if (!inputs.length) {
    const text = "Add the files that your instrument wrote, or the folders that hold them. Load curves of the same name are found beside them.";
    return html`<${Empty} title="This study has no recordings" text=${text}><${Action} class="primary large" work=${addInputs}>Add files or folders<//><//>`;
  }
  // What was read before an answer would ask the same again.
  const current = asked.isBusy ? {} : asked;
  return html`<div class="screen open">
    <div class="split" style="--side: 300px">
      <div class="stack">
        <${Inputs} onReread=${asked.again} />
        <${Answers} survey=${current.answer} />
        ${current.answer?.unused_count > 0 && html`<${Unused} survey=${current.answer} />`}
      </div>
      <div class="stack"><${Await} asked=${current} what="Reading the files">${(survey) => html`<${Survey} survey=${survey} version=${version} />`}<//></div>
    </div>
  </div>`;
}
