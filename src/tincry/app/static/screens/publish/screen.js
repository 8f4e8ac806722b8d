// Publish: a run's figures, tables and report, to look at and to take away.

import { html, stylesheet } from "kit/html.js";
import { Await, Empty, Tabs } from "kit/parts.js";
import { addressOf } from "kit/server.js";
import { linkTo, place } from "kit/state.js";
import Figures from "./figures.js";
import Tables, { FileLink, useContents } from "./tables.js";

await stylesheet("./publish.css", import.meta.url);

function Report({ run }) {
  const shown = ({ bytes, stamp }) =>
    bytes["report.html"]
      ? html`<div class="row">
            <span class="soft space">One file that opens in any browser without tincry, and prints on A4.</span>
            <${FileLink} run=${run} name="report.html" class="button primary">Download the report<//>
          </div>
          <iframe key=${stamp} class="report" title="The report" sandbox="" src=${addressOf("publish/report", { run })}></iframe>`
      : html`<${Empty} title="This run has no report" text="It was deleted, or is not written yet."><a class="button primary" href=${linkTo("run")}>Go to Run</a><//>`;
  return html`<${Await} asked=${useContents(run)} what="Opening the report">${shown}<//>`;
}

const TITLES = { figures: "Figures", tables: "Tables", report: "Report" };
const TABS = { figures: Figures, tables: Tables, report: Report };
const PURPOSES = {
  figures: "Choose a figure, fit it to your journal, and save it.",
  tables: "Every number of the report, for Excel, Origin or LaTeX.",
  report: "All findings, figures and tables on one page.",
};

export default function Publish({ run }) {
  const tab = Object.hasOwn(TABS, place.value.tab) ? place.value.tab : "figures";
  return html`<div class="screen publish">
    <div class="row"><div class="space"><${Tabs} tabs=${TITLES} current=${tab} /></div><span class="soft">${PURPOSES[tab]}</span></div>
    <${TABS[tab]} run=${run} />
  </div>`;
}
