// Set up: a tab for each thing that tincry cannot read from the recordings.

import { html } from "kit/html.js";
import { Tabs } from "kit/parts.js";
import { linkTo, place } from "kit/state.js";
import Load from "./load.js";
import Sensors from "./sensors.js";
import Settings from "./settings.js";
import Specimens from "./specimens.js";
import Stream from "./stream.js";

const TITLES = { specimens: "Specimens", load: "Load", sensors: "Sensors", stream: "Threshold and band", settings: "All settings" };
const TABS = { specimens: Specimens, load: Load, sensors: Sensors, stream: Stream, settings: Settings };

export default function Setup() {
  const tab = Object.hasOwn(TABS, place.value.tab) ? place.value.tab : "specimens";
  return html`<div class="screen">
    <div class="row">
      <div class="space"><${Tabs} tabs=${TITLES} current=${tab} /></div>
      <span class="soft">All of this is optional, and is saved as you go.</span>
      <a class="button primary" href=${linkTo("run")}>Next: Run</a>
    </div>
    <${TABS[tab]} />
  </div>`;
}
