// What to learn from, the button that trains, and the result.

import { counted, html } from "kit/html.js";
import { Action, Await, Empty, Field, Note, useAnswer } from "kit/parts.js";
import { Setting } from "kit/setting.js";
import { ensureStudy, linkTo, remembered, study } from "kit/state.js";
import { ModelResult, Shares } from "./result.js";
import { Stages } from "./stages.js";
import { Work, isBusyWith, start } from "./work.js";

const WAYS = { labels: "My labels", column: "A column", stages: "Stages by time" };
const FIRST_LESSON = { way: "labels", column: "", stages: [], corrected: false, group: "" };
const COLUMNS = { source: "The recording's name", folder: "The recording's folder" };
// By study, as they were left.
const lessons = remembered("teach.lessons", {});
const keep = (lesson) => (lessons.value = { ...lessons.value, [study.value.folder]: lesson });

export async function train(run, lesson) {
  await start("teach/train", { run, lesson });
  keep(lesson);
}

function Classes({ classes, unlabelled, obstacle, advice }) {
  const more = {
    ...(classes.some((each) => each.events < each.hits) && { Events: (each) => each.events }),
    Recordings: (each) => each.recordings,
    ...(classes.some((each) => each.from_clusters) && { "From clusters": (each) => each.from_clusters }),
  };
  return html`<${Shares} rows=${classes} more=${more} />
    ${unlabelled > 0 && html`<p class="soft">${counted(unlabelled, "hit has", "hits have")} no label. The model will predict ${unlabelled > 1 ? "them" : "it"}.</p>`}
    <${Note} kind="bad" text=${obstacle} />${advice.map((text) => html`<${Note} text=${text} />`)}`;
}

function Labels({ found, run }) {
  const explore = linkTo("explore", { run });
  const strays = found.unmatched > 0 && "Some of your labels are on hits that this run does not have. To learn from those too, add their recordings under Open.";
  if (found.classes.length) return html`<${Classes} ...${found} /><${Note} kind="" text=${strays} /><a href=${explore}>Label more hits in Explore</a>`;
  return html`<p><b>No hit has a label yet.</b> A model needs two classes or more, with some 20 events each, and best from several recordings.</p>
    <p>In Explore, select hits and name them. If the classes are in your files or your table of specimens, choose <i>A column</i> above.</p>
    <${Note} kind="" text=${strays} /><a class="button primary" href=${explore}>Label hits in Explore</a>`;
}

const ColumnOptions = ({ columns }) => columns.map(({ name }) => html`<option value=${name}>${Object.hasOwn(COLUMNS, name) ? COLUMNS[name] : name}</option>`);

function Column({ columns, chosen, onChange }) {
  if (!chosen) {
    return html`<p>No column of these recordings holds 2 to 50 classes. Give each specimen its class in a column of your own, and run the analysis again.</p>
      <a class="button" href=${linkTo("setup", { tab: "specimens" })}>Go to the specimens</a>`;
  }
  return html`<${Field} label="Column with the classes" hint="Of the recordings, or of the table of specimens.">
      <select value=${chosen.name} onChange=${({ target }) => onChange({ column: target.value })}><${ColumnOptions} columns=${columns} /></select>
    <//><${Classes} ...${chosen} />`;
}

function More({ columns, lesson, onChange }) {
  return html`<details open=${Boolean(lesson.group)}><summary>More choices</summary><div class="stack">
    <${Field} label="Hold out for the test" hint="Such as the batch or the mounting. The model is tested on each value after learning from the others.">
      <select value=${lesson.group} onChange=${({ target }) => onChange({ group: target.value })}>
        <option value="">Recordings, or else stretches of time</option><${ColumnOptions} columns=${columns.filter((each) => each.name !== "source")} />
      </select>
    <//>
    <${Setting} name="classify.method" />
  </div></details>`;
}

function Lesson({ run, found, lesson }) {
  const asked = useAnswer("teach/columns", study.value && { study: study.value.name, run });
  const column = asked.answer?.find((each) => each.name === lesson.column) ?? asked.answer?.[0];
  const onChange = (changes) => ensureStudy().then(() => keep({ ...lesson, ...changes }));
  const isReady = { labels: !found.obstacle, column: column && !column.obstacle, stages: lesson.stages.length > 0 }[lesson.way];
  const whole = { ...lesson, column: column?.name ?? "", corrected: lesson.corrected && found.on_hits > 0 };
  const way = ([name, title]) => html`<label><input type="radio" name="way" checked=${lesson.way === name} onChange=${() => onChange({ way: name })} /> ${title}</label>`;
  return html`<section class="card lesson" aria-label="What to learn from">
    <div class="stack">
      <h2>Learn from</h2>
      <div class="row ways" role="radiogroup" aria-label="Learn from">${Object.entries(WAYS).map(way)}</div>
      ${lesson.way === "labels" && html`<${Labels} found=${found} run=${run} />`}
      ${lesson.way === "column" && html`<${Await} asked=${asked} what="Reading the columns">${(columns) => html`<${Column} columns=${columns} chosen=${column} onChange=${onChange} />`}<//>`}
      ${lesson.way === "stages" && html`<${Stages} found=${found} stages=${lesson.stages} onChange=${(stages) => onChange({ stages })} />`}
      ${lesson.way !== "labels" && found.on_hits > 0 && html`<label>
        <input type="checkbox" checked=${lesson.corrected} onChange=${({ target }) => onChange({ corrected: target.checked })} /> Correct it with the labels that I gave
      </label>`}
      ${study.value && isReady && html`<${More} columns=${asked.answer ?? []} lesson=${lesson} onChange=${onChange} />`}
    </div>
    <footer><${Action} class="primary large" disabled=${!isReady || isBusyWith("train")} work=${() => train(run, whole)}>Train a model<//></footer>
  </section>`;
}

export default function Train({ taught, model }) {
  const found = useAnswer("teach/labels", { run: taught });
  const result = useAnswer("teach/result", model && { run: model });
  const lesson = lessons.value[study.value?.folder] ?? result.answer?.lesson ?? FIRST_LESSON;
  const text = "tincry will learn your classes, test the model on hits that it held out, and show here how often it was right.";
  return html`<div class="split ${lesson.way}">
    <${Await} asked=${found} what="Counting the labels">${(answer) => html`<${Lesson} run=${taught} found=${answer} lesson=${lesson} />`}<//>
    <div class="stack">
      <${Work} kind="train" title="Training" />
      ${model && html`<${Await} asked=${result} what="Reading the result">${(answer) => html`<${ModelResult} ...${answer} />`}<//>`}
      ${!model && !isBusyWith("train") && html`<div class="card stack space"><${Empty} title="There is no model yet" text=${text} /></div>`}
    </div>
  </div>`;
}
