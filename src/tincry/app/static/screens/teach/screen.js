// Teach: train a model, review what it is unsure of, and apply it to another test.

import { html, stylesheet } from "kit/html.js";
import { Await, Tabs, useAnswer } from "kit/parts.js";
import { place } from "kit/state.js";
import Apply from "./apply.js";
import Review from "./review.js";
import Train from "./train.js";
import { runsFor } from "./work.js";

await stylesheet("./teach.css", import.meta.url);

const TITLES = { train: "Train", review: "Review", apply: "Apply to another test" };
const TABS = { train: Train, review: Review, apply: Apply };
const PURPOSES = {
  train: "Teach a model your classes, and see how often it is right on hits that it has not seen.",
  review: "Labels on the hits that the model is unsure of teach it most.",
  apply: "Let a model label the hits of a test that it has not seen.",
};

export default function Teach({ run }) {
  const tab = Object.hasOwn(TABS, place.value.tab) ? place.value.tab : "train";
  return html`<div class="screen teach">
    <div class="row"><div class="space"><${Tabs} tabs=${TITLES} current=${tab} /></div><span class="soft">${PURPOSES[tab]}</span></div>
    <${Await} asked=${useAnswer("teach/kind", { run })} what="Opening the run">${(kind) => html`<${TABS[tab]} ...${runsFor(run, kind)} />`}<//>
  </div>`;
}
