// Which recordings have one layout of sensors.

import { useState } from "preact/hooks";
import { fileName, html } from "kit/html.js";
import { Action, Dialog } from "kit/parts.js";
import { tell } from "kit/state.js";

export const channelsOf = (overview, sources) => [...new Set(sources.flatMap((name) => overview.channels[name]))].sort((a, b) => a - b);

// Such as "1–4, 7".
export function ranges(channels) {
  const runs = [];
  for (const each of channels) {
    if (runs.at(-1)?.[1] === each - 1) runs.at(-1)[1] = each;
    else runs.push([each, each]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}–${last}`)).join(", ") || "none";
}

export const toggled = (list, item) => (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]);

export function Sharing({ overview, layout, onShared, onClose }) {
  const [among, setAmong] = useState(layout.sources);
  const save = () => tell("sensors/share", { sources: layout.sources, among }).then(() => onShared(among));
  const fileOf = (name) => overview.layouts.find(({ sources }) => sources.includes(name)).file;
  const row = ([name, channels]) => html`<tr>
    <td><label><input type="checkbox" checked=${among.includes(name)} onChange=${() => setAmong(toggled(among, name))} /> ${name}</label></td>
    <td>${ranges(channels)}</td><td class="soft">${fileName(fileOf(name)) || "none"}</td>
  </tr>`;
  return html`<${Dialog} title="Which recordings have these sensors?" width=${600} onClose=${onClose}>
    <p class="soft">Tick those whose sensors stood in these places. One that you untick can then be given its own.</p>
    <div class="scrolls"><table class="list"><tr><th>Recording</th><th>Channels</th><th>Sensors now</th></tr>${Object.entries(overview.channels).map(row)}</table></div>
    <div class="row"><span class="space"></span><button onClick=${onClose}>Cancel</button><${Action} class="primary" disabled=${!among.length} work=${save}>Save<//></div>
  <//>`;
}
