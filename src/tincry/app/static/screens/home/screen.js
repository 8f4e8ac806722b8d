// The start page.

import { choosePaths } from "kit/chooser.js";
import { html, stylesheet } from "kit/html.js";
import { Action } from "kit/parts.js";
import { ask } from "kit/server.js";
import { go, linkTo } from "kit/state.js";
import { Recent } from "./recent.js";
import { Samples } from "./samples.js";

await stylesheet("./home.css", import.meta.url);

async function openRecordings() {
  const paths = await choosePaths({ title: "Open recordings: files, or whole folders", many: true, folders: true });
  if (!paths.length) return;
  const { screen, study, run } = await ask("home/begin", { paths });
  go(screen, { study, run });
}

export default () => html`<div class="page home">
  <header class="stack">
    <h1>Acoustic emission analysis: which kind of damage, when, and where</h1>
    <div class="row">
      <${Action} class="primary large" work=${openRecordings}>Open recordings<//>
      <a class="button large" href=${linkTo("watch", { study: null, run: null })}>Watch a running test</a>
    </div>
    <p class="soft">Vallen, Mistras, Digital Wave, LabVIEW, MATLAB, sound files, and tables as text or in Excel. Your files stay on this computer, and are never changed.</p>
  </header>
  <div class="columns"><${Recent} /><${Samples} /></div>
</div>`;
