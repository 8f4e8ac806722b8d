// The files and folders of the study, and those among them that are not read.

import { useState } from "preact/hooks";
import { choosePaths } from "kit/chooser.js";
import { counted, fileName, html } from "kit/html.js";
import { Action } from "kit/parts.js";
import { linkTo, study, tell } from "kit/state.js";
import { QuestionDialog } from "./questions.js";

const OFFERS = { "read.columns": "Read it…", "read.raw_type": "Read it…", "read.encoding": "Read it…", "load.file": "Load curve…" };

export async function addInputs() {
  const added = await choosePaths({ title: "Add recordings: files, or whole folders", many: true, folders: true });
  if (added.length) await tell("inputs/edit", { added });
}

export function Inputs({ onReread }) {
  const input = (path) => html`<li key=${path}>
    <span title=${path}>${fileName(path)}</span>
    <${Action} class="plain" aria-label=${`Remove ${fileName(path)}`} title="From this study. The file stays." work=${() => tell("inputs/edit", { removed: [path] })}>Remove<//>
  </li>`;
  return html`<section class="card stack">
    <h2>Files and folders</h2>
    <div class="row">
      <${Action} work=${addInputs}>Add files or folders<//>
      <${Action} class="plain" title="If files have come or changed" work=${() => tell("inputs/forget").then(onReread)}>Read again<//>
    </div>
    <ul class="files">${study.value.inputs.map(input)}</ul>
  </section>`;
}

export function Unused({ survey }) {
  const { unused, unused_count: count } = survey;
  const [asked, setAsked] = useState(null);
  const line = ({ file, question, has_places: hasPlaces }) => html`<li>
    <span title=${file}>${fileName(file)}</span>
    ${hasPlaces && html`<a href=${linkTo("setup", { tab: "sensors" })}>Positions…</a>`}
    ${question && html`<button class="plain" aria-label=${`Use ${fileName(file)}`} onClick=${() => setAsked(question)}>${OFFERS[question.setting]}</button>`}
  </li>`;
  return html`<section class="card stack">
    <h2>${counted(count, "file")} not read</h2>
    <small>${count === 1 ? "It lies in your folders, but is no recording" : "They lie in your folders, but are no recordings"} that tincry knows.</small>
    <ul class="files">${unused.map(line)}${count > unused.length && html`<li class="soft">and ${(count - unused.length).toLocaleString("en")} more</li>`}</ul>
    ${asked && html`<${QuestionDialog} question=${asked} survey=${survey} onClose=${() => setAsked(null)} />`}
  </section>`;
}
