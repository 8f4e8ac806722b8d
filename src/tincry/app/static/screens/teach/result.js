// What a run of training or of prediction came to.

import { counted, fileName, html } from "kit/html.js";
import { Note } from "kit/parts.js";
import { linkTo } from "kit/state.js";
import { Worded } from "kit/wording.js";
import { CommandOf } from "./work.js";

export const percent = (share, decimals = 1) => (typeof share === "number" ? `${(100 * share).toFixed(decimals)}%` : "–");
export const HELD_OUT = { source: "on unseen recordings", group: "on unseen groups", "time blocks": "on unseen stretches of the same test", random: "on hits held out at random" };

const Tile = ({ title, value, children, kind = "" }) => html`<div class="tile ${kind}" role="group" aria-label=${title}><b>${title}</b><span class="figure-value">${value}</span><small>${children}</small></div>`;

// Each row has a `label` and its `hits`. `more` gives further columns by their headings.
export function Shares({ rows, more = {} }) {
  const most = Math.max(1, ...rows.map((each) => each.hits));
  const cells = (each) => [each.hits, ...Object.values(more).map((of) => of(each))].map((value) => html`<td class="number">${value.toLocaleString("en")}</td>`);
  return html`<table class="list shares">
    <thead><tr><th>Class</th><td></td>${["Hits", ...Object.keys(more)].map((heading) => html`<th class="number">${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((each) => html`<tr><td>${each.label}</td><td class="bar"><span style="width: ${(100 * each.hits) / most}%"></span></td>${cells(each)}</tr>`)}</tbody>
  </table>`;
}

function Confusion({ classes, confusion }) {
  const counts = new Map(confusion.map(({ label, predicted, count }) => [JSON.stringify([label, predicted]), count]));
  const row = (label, own) => {
    const cells = classes.map((predicted) => counts.get(JSON.stringify([label, predicted])) ?? 0);
    const total = cells.reduce((sum, each) => sum + each);
    const cell = (count, column) => html`<td class=${column === own ? "right" : "wrong"} style="--share: ${count && Math.max(count / total, 0.15)}">${count.toLocaleString("en")}</td>`;
    return html`<tr><th scope="row">${label}</th>${cells.map(cell)}<td>${total ? percent(cells[own] / total, 0) : "–"}</td></tr>`;
  };
  return html`<div class="confusion"><table aria-label="Confusion matrix">
    <thead>
      <tr><td></td><th colspan=${classes.length} class="soft">The model said</th><td></td></tr>
      <tr><th class="soft" scope="row">Label</th>${classes.map((name) => html`<th>${name}</th>`)}<th class="soft">Right</th></tr>
    </thead>
    <tbody>${classes.map(row)}</tbody>
  </table></div>`;
}

function Change({ now, classes, before: { name, evaluation: then, classes: earlier } }) {
  const points = 100 * (now.accuracy - then.accuracy);
  const isAlike = now.split === then.split && JSON.stringify(classes.toSorted()) === JSON.stringify(earlier.toSorted());
  const isWithin = now.interval[0] <= then.accuracy && then.accuracy <= now.interval[1];
  const remark = !isAlike ? "Its classes or its test were others, so they do not compare." : isWithin ? "The change may be chance." : "";
  return html`<${Tile} title="Since ${name}" value=${isAlike ? `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)} points` : "–"}>
    It had ${percent(then.accuracy)} on ${counted(then.hits, "hit")}. ${remark}
  <//>`;
}

// The labels are the test too, so a review moves the accuracy whether or not the model gets better.
function onChangedLabels(now, then) {
  if (now.accuracy > then.accuracy) return " A label that you change to agree with the model raises this by itself.";
  return now.accuracy < then.accuracy && now.hits > then.hits && " Doubtful hits that you label join this test and make it harder, so a better model can score less.";
}

function taughtBy({ way, column, corrected }) {
  if (way === "labels") return "learnt from your labels";
  return `learnt from ${way === "column" ? `the column “${column}”` : "stages"}${corrected ? ", with your corrections" : ""}`;
}

const Sentences = ({ title, texts, open }) => texts.length > 0 && html`<details open=${open}><summary>${title}</summary><ul>${texts.map((text) => html`<li><${Worded} text=${text} /></li>`)}</ul></details>`;

const Rest = ({ run, sentences, warnings }) => html`<${Sentences} title="Bear in mind" texts=${warnings} open />
  <${Sentences} title="In the report's words" texts=${sentences} /><${CommandOf} run=${run} />`;

export function ModelResult({ run, model, evaluation: scores, confusion, cautions, before, lesson, ...rest }) {
  const isBetter = scores.interval[0] > scores.chance;
  return html`<section class="card stack space" aria-label="The model">
    <div class="row">
      <h2>${fileName(run)}</h2><span class="soft space">${lesson && taughtBy(lesson)}</span>
      <a class="button" href=${linkTo("teach", { run, tab: "apply" })}>Apply it</a>
      <a class="button primary" href=${linkTo("teach", { run, tab: "review" })}>Next: Review doubtful hits</a>
    </div>
    ${cautions.map((text) => html`<${Note} text=${text} />`)}
    <${Note} kind="bad" text=${!isBetter && "This model is not shown to do better than guessing. Label more hits, or check that the classes differ in their signals."} />
    <div class="tiles">
      <${Tile} kind="main" title="Held-out accuracy" value=${percent(scores.accuracy)}>
        Right ${HELD_OUT[scores.split]}. 95% interval: ${scores.interval.map((end) => percent(end, 0)).join(" to ")}.
      <//>
      <${Tile} title="Guessing" value=${percent(scores.chance)}>Always naming the largest class gets this.<//>
      <${Tile} title="Random split" value=${percent(scores.random_accuracy)}>As many papers test. It is optimistic, so quote the first.<//>
      ${before && html`<${Change} now=${scores} classes=${model.classes} before=${before} />`}
    </div>
    <p>Tested on ${counted(scores.hits, "labelled hit")}. ${scores.description}${before && onChangedLabels(scores, before.evaluation)}</p>
    <${Confusion} classes=${model.classes} confusion=${confusion} />
    <${Rest} run=${run} ...${rest} />
  </section>`;
}

export function PredictionResult({ run, model, prediction: { hits, unfamiliar, classes }, sources, cautions, ...rest }) {
  const seen = sources.filter((name) => model.sources.includes(name));
  const rows = model.classes.map((label) => ({ label, hits: classes[label] }));
  return html`<section class="card stack space" aria-label="The prediction">
    <div class="row">
      <h2 class="space">${fileName(run)}: ${sources.length > 2 ? counted(sources.length, "recording") : sources.join(" and ")}</h2>
      <a class="button" href=${linkTo("teach", { run, tab: "review" })}>Review doubtful hits</a>
      <a class="button primary" href=${linkTo("explore", { run })}>Next: Explore the predictions</a>
    </div>
    ${cautions.map((text) => html`<${Note} text=${text} />`)}
    <${Note} kind="" text=${seen.length > 0 && `The model learnt from a recording named ${seen[0]}. If this is the same, being right here says nothing about a new test.`} />
    <div class="tiles">
      <${Tile} kind="main" title="Hits labelled" value=${hits.toLocaleString("en")}>Each has a class and a confidence.<//>
      <${Tile} title="Unfamiliar" value=${percent(hits ? unfamiliar / hits : null)}>${counted(unfamiliar, "hit is", "hits are")} unlike all that the model learnt from. Such a label is a guess.<//>
      ${"accuracy" in model && html`<${Tile} title="Accuracy in training" value=${percent(model.accuracy)}>Right ${HELD_OUT[model.split]}. On this test it is not known.<//>`}
    </div>
    <${Shares} rows=${rows} more=${{ Share: (each) => percent(hits ? each.hits / hits : null) }} />
    <${Rest} run=${run} ...${rest} />
  </section>`;
}
