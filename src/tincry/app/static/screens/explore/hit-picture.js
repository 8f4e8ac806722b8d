// One plot of the hit's panel, or what stands in its place.

import { Chart } from "kit/chart.js";
import { html } from "kit/html.js";
import { Busy, Problem } from "kit/parts.js";
import { useRef } from "preact/hooks";

// Without a `figure`, the last one stays, faded, until the next has come.
export function Picture({ name, label, figure, problem, on }) {
  const last = useRef();
  last.current = figure ?? last.current;
  if (problem) return html`<${Problem} text=${problem} />`;
  if (!last.current) return html`<div class="picture ${name}"><${Busy} what=${`Working out the ${label}`} /></div>`;
  return html`<div class="picture ${name}" aria-busy=${!figure}><${Chart} ...${last.current} label=${`The hit's ${label}`} config=${{ doubleClick: "autosize" }} on=${on} /></div>`;
}
