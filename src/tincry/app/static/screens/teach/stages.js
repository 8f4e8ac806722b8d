// The table of stages: a name for each stretch of time.

import { Grid } from "kit/grid.js";
import { figure, html } from "kit/html.js";

const MOST_NAMED = 4;

export function Stages({ found: { clocks, found_stages: foundStages }, stages, onChange }) {
  if (!clocks.length) return html`<p>These hits have no times, so they have no stages. Choose another way above.</p>`;
  const columns = [
    { name: "label", title: "Stage" },
    { name: "start_s", title: "Start (s)", isNumber: true },
    { name: "end_s", title: "End (s)", isNumber: true },
    ...(clocks.length > 1 ? [{ name: "source", title: "Recording" }] : []),
    ...(clocks.some((each) => each.section) ? [{ name: "section", title: "Section", isNumber: true }] : []),
  ];
  const rounded = (value) => (typeof value === "number" ? Number(value.toFixed(6)) : value);
  const own = (stage) => Object.fromEntries(columns.map(({ name }) => [name, rounded(stage[name])]));
  const spans = clocks.slice(0, MOST_NAMED).map((each) => `${each.source}: ${figure(each.start_s)} to ${figure(each.end_s)} s`);
  return html`<p>A row for each stage: type it, or paste it from Excel.${clocks.length > 1 && " Leave all recordings blank, and the times hold for each."}</p>
    <${Grid} label="Stages" columns=${columns} rows=${stages} grows onChange=${onChange} />
    <small>Times of the hits in ${spans.join("; ")}${clocks.length > MOST_NAMED && "; …"}</small>
    ${!stages.length && foundStages.length > 1 && html`<button onClick=${() => onChange(foundStages.map(own))}>Start from the stages that tincry found</button>`}`;
}
