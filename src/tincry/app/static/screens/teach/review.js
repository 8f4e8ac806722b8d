// Go through the hits that the model is unsure of, or thinks mislabelled, and label them by key.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted, figure, fileName, html } from "kit/html.js";
import { Action, Await, Empty, useAnswer } from "kit/parts.js";
import { ask } from "kit/server.js";
import { go, linkTo } from "kit/state.js";
import HitPanel from "../explore/hit.js";
import { LabelField, LabelKeys, makeReview, useKeys } from "../explore/labelling.js";
import { percent } from "./result.js";
import { train } from "./train.js";
import { isBusyWith } from "./work.js";

const LISTS = { doubtful: "Least confident", disagreed: "Model and label differ" };

function Hits({ hits, place, onChoose }) {
  const body = useRef();
  useEffect(() => body.current.children[place]?.scrollIntoView({ block: "nearest" }), [place, hits.length]);
  const row = (hit, index) => html`<tr key=${hit.row} aria-current=${index === place} onClick=${() => onChoose(index)}>
    <td>${hit.source} <small>${hit.time_s === null ? `hit ${hit.hit_id}` : `${figure(hit.time_s, 5)} s`}</small></td>
    <td>${hit.predicted}${hit.unfamiliar && html` <span class="tag warn" title="Unlike the hits that the model learnt from">?</span>`}</td>
    <td class="number">${percent(hit.confidence, 0)}</td>
    <td>${hit.yours !== null && hit.yours !== hit.label ? html`<span class="tag good">${hit.yours}</span>` : (hit.label ?? "–")}</td>
  </tr>`;
  return html`<div class="hits"><table class="list" aria-label="Hits to review">
    <thead><tr><th>Hit</th><th>Model</th><th class="number">Sure</th><th>Label</th></tr></thead><tbody ref=${body}>${hits.map(row)}</tbody>
  </table></div>`;
}

// As `explore/step`, but in this list.
function stepped(hits, { row, step }) {
  const place = Math.min(Math.max(hits.findIndex((each) => each.row === row) + (row === null ? 0 : step), 0), hits.length - 1);
  return hits.length ? { row: hits[place].row, place, count: hits.length } : null;
}

function Queue({ review, run, hits, labels, children }) {
  const { row, place } = review.hit.value ?? {};
  // Another sensor's hit of the same event.
  const [fellow, setFellow] = useState({});
  useKeys(review);
  return html`<div class="split">
    <div class="card stack"><${Hits} hits=${hits} place=${place} onChoose=${(index) => review.open({ row: hits[index].row })} />${children}</div>
    <div class="stack">
      <div class="card row keys"><b>This hit is</b><div class="space"><${LabelKeys} review=${review} /></div><${LabelField} review=${review} labels=${labels} /></div>
      <${HitPanel} run=${run} row=${fellow.of === row ? fellow.row : row} version=${review.version.value} onOpen=${(other) => setFellow({ of: row, row: other })} />
    </div>
  </div>`;
}

function Again({ review, run, result }) {
  if (!result) return null;
  if (result.prediction) return html`<a class="button primary" href=${linkTo("explore", { run })}>Explore the predictions</a>`;
  if (!result.lesson) return html`<a class="button primary" href=${linkTo("teach")}>Go to Train</a>`;
  const again = async () => {
    const corrected = (await ask("teach/labels", { run })).on_hits > 0;
    // The new model is shown only to one who is on that tab when it is done, which may be at once.
    go("teach");
    await train(run, { ...result.lesson, corrected });
  };
  return html`<${Action} class="primary" disabled=${isBusyWith("train")} work=${() => review.inTurn(again)}>Train again<//>`;
}

function Lists({ review, listed, run, lists, classes, labels, changed, by_event: byEvent }) {
  const [name, setName] = useState("doubtful");
  const { hits } = lists[name];
  const { answer: result } = useAnswer("teach/result", { run });
  listed.current = hits;
  useLayoutEffect(() => (review.offer(classes), void review.open({ row: null })), [name]);
  const sizeOf = ({ hits, count }) => (hits.length < count ? `first ${hits.length}` : count);
  const choice = ([key, title]) => html`<button aria-pressed=${key === name} onClick=${() => setName(key)}>${title} (${sizeOf(lists[key])})</button>`;
  const none = name === "disagreed" ? "No label differs from what the model said." : "No hit of this run has a prediction.";
  return html`<div class="row lists">
      <b>${fileName(run)}</b>${Object.entries(LISTS).map(choice)}
      <span class="space soft" role="status">${review.status.value}</span>
      ${changed > 0 && html`<span>${counted(changed, "hit")} newly labelled</span>`}<${Again} review=${review} run=${run} result=${result} />
    </div>
    ${hits.length === 0
      ? html`<${Empty} title="There is nothing to review here" text=${none} />`
      : html`<${Queue} review=${review} run=${run} hits=${hits} labels=${[...new Set([...classes, ...labels])]}>
          <small>
            A number key labels${byEvent && " the hit's whole event"} and goes on. Skip with <kbd>↓</kbd> what you cannot tell: to follow the model blindly makes it look better than it is.
            ${result?.prediction && " To learn from these labels, add this test's recordings under Open."}
          </small>
        <//>`}`;
}

function Reviewing({ run }) {
  const listed = useRef([]);
  const give = ({ row, label, tab }) => ask("teach/correct", { run, row, label, tab });
  const review = useMemo(() => makeReview({ run, question: () => ({}), find: (asked) => stepped(listed.current, asked), give }), []);
  return html`<${Await} asked=${useAnswer("teach/review", { run }, review.version.value)} what="Finding the doubtful hits">
    ${(answer) => html`<${Lists} review=${review} listed=${listed} run=${run} ...${answer} />`}
  <//>`;
}

export default function Review({ reviewed }) {
  if (reviewed) return html`<${Reviewing} key=${reviewed} run=${reviewed} />`;
  return html`<${Empty} title="There is no model to review yet" text="Train one, and its least confident hits will show here.">
    <a class="button primary" href=${linkTo("teach")}>Go to Train</a>
  <//>`;
}
