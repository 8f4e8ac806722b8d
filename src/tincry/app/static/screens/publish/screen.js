// Publish: a run's figures, tables and report, to look at and to take away.

import { html, stylesheet } from "kit/html.js";
import { Await, Empty, TabbedScreen } from "kit/parts.js";
import { addressOf } from "kit/server.js";
import { linkTo } from "kit/state.js";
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

const TABS = {
  figures: { title: "Figures", Part: Figures, purpose: "Choose a figure, fit it to your journal, and save it." },
  tables: { title: "Tables", Part: Tables, purpose: "Every number of the report, for Excel, Origin or LaTeX." },
  report: { title: "Report", Part: Report, purpose: "All findings, figures and tables on one page." },
};

export default function Publish({ run }) {
  return html`<${TabbedScreen} name="publish" tabs=${TABS}>${(Part) => html`<${Part} run=${run} />`}<//>`;
}
