// Teach: train a model, review what it is unsure of, and apply it to another test.

import { html, stylesheet } from "kit/html.js";
import { Await, TabbedScreen, useAnswer } from "kit/parts.js";
import Apply from "./apply.js";
import Review from "./review.js";
import Train from "./train.js";
import { runsFor } from "./work.js";

await stylesheet("./teach.css", import.meta.url);

const TABS = {
  train: { title: "Train", Part: Train, purpose: "Teach a model your classes, and see how often it is right on hits that it has not seen." },
  review: { title: "Review", Part: Review, purpose: "Labels on the hits that the model is unsure of teach it most." },
  apply: { title: "Apply to another test", Part: Apply, purpose: "Let a model label the hits of a test that it has not seen." },
};

export default function Teach({ run }) {
  const asked = useAnswer("teach/kind", { run });
  const drawn = (Part) => html`<${Await} asked=${asked} what="Opening the run">${(kind) => html`<${Part} ...${runsFor(run, kind)} />`}<//>`;
  return html`<${TabbedScreen} name="teach" tabs=${TABS}>${drawn}<//>`;
}
