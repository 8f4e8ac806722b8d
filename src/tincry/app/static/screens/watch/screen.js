// Watch: follow a test while it runs.

import { html, stylesheet } from "kit/html.js";
import { Busy } from "kit/parts.js";
import { isAtWork, place, study } from "kit/state.js";
import { Live } from "./live.js";
import { Form, Welcome } from "./start.js";

await stylesheet("./watch.css", import.meta.url);

export default function Watch() {
  if (study.value === undefined) return html`<${Busy} />`;
  if (!study.value) return html`<${Welcome} />`;
  const watches = study.value.runs.filter((each) => each.kind === "watch");
  const shown = watches.find((each) => each.name === place.value.shown) ?? watches.findLast(isAtWork) ?? watches.at(-1);
  return shown && place.value.tab !== "new" ? html`<${Live} key=${shown.name} entry=${shown} />` : html`<${Form} watches=${watches} />`;
}
