// A message names a setting by its key or its option. Here it gets its title, and leads to where it is set.

import { html } from "kit/html.js";
import { fields, flags } from "kit/schema.js";
import { linkTo, study } from "kit/state.js";

// Those that have a tab of their own.
const TABS = [
  [/^load\.(file|offset_s|parametrics)/, "load"],
  [/^load\.(specimens|names|test|\w+_mm2?)$/, "specimens"],
  [/^locate\.(sensors|positions|calibration|speed_m_per_s|outline|shape)$/, "sensors"],
  [/^detect\.(threshold_db|bandpass_hz)$/, "stream"],
];
const NAME = /(?<![\w/\\.-])(?:(?:--set )?([a-z]+(?:\.[a-z_0-9]*[a-z0-9])+)(?![\w/\\])(?:=true)?|(--[a-z][a-z-]+)(?: [A-Z_]{1,9}\b)?)/g;

// Advice that was written for a command line, as it is followed here.
const REPHRASED = [
  [/ \(in Python, [^)]*\)/g, ""],
  [/in hertz with --rate, such as --rate \w+/g, "with --rate"],
  [/: --load-offset S, or load_offset_s in --specimens/g, " with --load-offset"],
  [/(?::|, add) --set load\.parametrics\.\w+\.name=load_n(?:, with .*? in newtons)?/g, (all) => `${all[0] === ":" ? "" : ", say so"} with load.parametrics`],
  [/ To see each drawn, add --set load\.stop_if_unsure=false\./g, ""],
  [/ Or map it, and leave the file: --set "[^"]*"\./g, " Or say what it is with read.columns."],
  [/: --set "read\.columns\.HEADING=load"/g, " with read.columns"],
  [/, as in --encoding cp1250/g, " with --encoding: cp1250"],
  [/--set read\.variable=NAME, or several as A,B/g, "read.variable"],
  [/: --rate 5e5 --set read\.raw_type=\w+ --set read\.raw_channels=\d+/g, " with read.raw_type"],
];
// The words that lead up to a setting's title.
const leadingUp = (text) => text.replace(/\bwith $/, "under ").replace(/\b(?:give|add) $/, "set ").replace(/\b(?:Give|Add) $/, "Set ");

function Name({ name }) {
  const tab = TABS.find(([keys]) => keys.test(name))?.[1];
  const link = name.startsWith("read.") ? linkTo("open") : linkTo("setup", { tab: tab ?? "settings", find: name });
  return study.value ? html`<a href=${link}>${fields[name].title}</a>` : `“${fields[name].title}”`;
}

// The longest start of a dotted name that is a setting.
const settingIn = (dotted) => (Object.hasOwn(fields, dotted) ? dotted : dotted.includes(".") && settingIn(dotted.replace(/\.[^.]*$/, "")));

export function Worded({ text: written }) {
  const text = REPHRASED.reduce((sentence, [from, to]) => sentence.replace(from, to), written);
  const pieces = [];
  let end = 0;
  for (const found of text.matchAll(NAME)) {
    const name = found[2] ? flags[found[2]] : settingIn(found[1]);
    if (!name || !fields[name]?.sections.length) continue;
    pieces.push(leadingUp(text.slice(end, found.index)), html`<${Name} name=${name} />`, found[1]?.slice(name.length));
    end = found.index + found[0].length;
  }
  return [...pieces, text.slice(end)];
}
