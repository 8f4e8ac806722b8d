// Set up, Sensors: a choice of the study's layouts, and the editor of one.

import { useMemo, useRef, useState } from "preact/hooks";
import { counted, html, stylesheet } from "kit/html.js";
import { Await, Empty, useAnswer } from "kit/parts.js";
import { ask, latest } from "kit/server.js";
import { linkTo, study } from "kit/state.js";
import { Editor } from "./sensors/editor.js";
import { channelsOf, ranges, Sharing } from "./sensors/sharing.js";

await stylesheet("./sensors/sensors.css", import.meta.url);

function LayoutChoice({ overview, current, onChoose }) {
  const choice = (layout) => {
    const { sources, file } = layout;
    return html`<button aria-pressed=${layout === current} title=${sources.join("\n")} onClick=${() => onChoose(sources[0])}>
      ${sources.length > 1 ? counted(sources.length, "recording") : sources[0]}, channels ${ranges(channelsOf(overview, sources))}
      ${!file && html` <span class="tag warn">no sensors yet</span>`}
    </button>`;
  };
  return html`<div class="row layouts" role="group" aria-label="Layouts"><b>Locate the events of</b>${overview.layouts.map(choice)}</div>`;
}

function Layouts({ first }) {
  const [{ overview, version }, setRead] = useState({ overview: first, version: 0 });
  const [source, setSource] = useState(first.layouts[0].sources[0]);
  const [isSharing, setSharing] = useState(false);
  const layoutIn = ({ layouts }) => layouts.find(({ sources }) => sources.includes(source)) ?? layouts[0];
  const fresh = useRef();
  async function read() {
    fresh.current = await ask("sensors/overview", { study: study.value.name });
    setRead((old) => ({ overview: fresh.current, version: old.version + 1 }));
  }
  const readLatest = useMemo(() => latest(read), []);
  const reread = () => readLatest().then(() => ({ ...fresh.current, layout: layoutIn(fresh.current) }));
  const layout = layoutIn(overview);
  const onShared = (among) => reread().then(() => (setSource(among[0]), setSharing(false)));
  return html`<div class="row">
      ${overview.layouts.length > 1
        ? html`<${LayoutChoice} overview=${overview} current=${layout} onChoose=${setSource} />`
        : html`<p class="soft">To locate the events, say where each sensor was. Leave this empty if you need no places.</p>`}
      <span class="space"></span>
      ${layout.file && Object.keys(overview.channels).length > 1 && html`<button onClick=${() => setSharing(true)}>Which recordings have these sensors…</button>`}
    </div>
    <${Editor} key=${layout.sources.join()} overview=${overview} layout=${layout} version=${version} reread=${reread} />
    ${isSharing && html`<${Sharing} overview=${overview} layout=${layout} onShared=${onShared} onClose=${() => setSharing(false)} />`}`;
}

export default function Sensors() {
  const hasInputs = study.value.inputs.length > 0;
  const asked = useAnswer("sensors/overview", hasInputs && { study: study.value.name });
  if (!hasInputs) {
    return html`<${Empty} title="There are no recordings yet" text="Their channels are what you place here."><a class="button primary" href=${linkTo("open")}>Go to Open</a><//>`;
  }
  return html`<${Await} asked=${asked} what="Reading the channels">${(first) => html`<${Layouts} first=${first} />`}<//>`;
}
