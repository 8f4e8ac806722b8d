// What can be set of a figure. Null gives an option its default.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { figure, html } from "kit/html.js";
import { Field } from "kit/parts.js";

const CHOICES = { against: "Against", of: "Show", by: "Group by" };
const NUMBERS = { hit_id: "Hit number", event_id: "Event number" };
const WIDTHS = [[85, "One column"], [90, "One column, Elsevier"], [140, "1.5 columns, Elsevier"], [180, "Two columns"], [190, "Two columns, Elsevier"]];

const option = ([value, words]) => html`<option value=${value}>${words}</option>`;
const group = (label, pairs) => pairs.length > 0 && html`<optgroup label=${label}>${pairs.map(option)}</optgroup>`;

// Takes a decimal comma too. What is being typed stays while the page is drawn again.
function NumberInput({ value, onChange, isWhole, ...more }) {
  const [text, setText] = useState(value ?? "");
  useLayoutEffect(() => setText(value ?? ""), [value]);
  const parsed = (typed) => (String(typed).trim() ? Number(String(typed).replace(",", ".").replace("−", "-")) : null);
  // In 1,000 the comma may part thousands or decimals.
  const isFit = (typed) => parsed(typed) === null || ((isWhole ? Number.isSafeInteger : Number.isFinite)(parsed(typed)) && !/[1-9]\d*,\d{3}$/.test(typed));
  return html`<input inputmode="decimal" value=${text} aria-invalid=${!isFit(text)} title=${isFit(text) ? null : "Give a plain number, such as 1500"} ...${more}
    onInput=${({ target }) => setText(target.value)} onChange=${({ target }) => isFit(target.value) && onChange(parsed(target.value))} />`;
}

function Specimens({ names, chosen, onChange }) {
  const ticked = chosen ?? names;
  const toggle = (name) => {
    const next = names.filter((each) => (each === name) !== ticked.includes(each));
    onChange(next.length % names.length ? next : null);
  };
  return html`<details>
    <summary>Specimens: ${chosen ? `${chosen.length} of ${names.length}` : `all ${names.length}`}</summary>
    <div class="specimens">${names.map((name) => html`<div class="row">
      <label class="space"><input type="checkbox" checked=${ticked.includes(name)} onChange=${() => toggle(name)} /> ${name}</label>
      <button class="plain" aria-label="Only ${name}" onClick=${() => onChange([name])}>only</button>
    </div>`)}</div>
    ${chosen && html`<button class="plain" onClick=${() => onChange(null)}>All specimens</button>`}
  </details>`;
}

export function Content({ offered: { takes, choices, other_axes: otherAxes }, content, pages, onChange }) {
  // Another quantity has other axes, and perhaps fewer pages.
  const show = (changes) => onChange({ limits: null, page: null, ...changes });
  const choice = (name) => {
    const usual = takes[name] === "time_s" ? "time" : takes[name];
    return html`<${Field} label=${CHOICES[name]}><select value=${content[name] ?? usual ?? ""} onChange=${({ target }) => show({ [name]: target.value || null })}>
      ${!usual && option(["", "Automatic"])}${choices[name].map(option)}${name === "against" && group("Other columns of the hits", otherAxes)}
    </select><//>`;
  };
  const number = (name) => html`<${Field} label=${NUMBERS[name]} hint="As Explore shows it.">
    <${NumberInput} isWhole value=${content[name]} placeholder="The loudest" onChange=${(value) => show({ [name]: value })} />
  <//>`;
  const lastPage = Math.max(pages ?? 1, (content.page ?? 0) + 1);
  return html`${Object.keys(CHOICES).filter((name) => choices[name]?.length).map(choice)}
    ${Object.keys(NUMBERS).filter((name) => name in takes).map(number)}
    ${lastPage > 1 && html`<${Field} label="Page"><select value=${content.page ?? 0} onChange=${({ target }) => onChange({ page: Number(target.value) })}>
      ${Array.from({ length: lastPage }, (_, page) => option([page, `${page + 1} of ${lastPage}`]))}
    </select><//>`}
    ${choices.specimens && html`<${Specimens} names=${choices.specimens.map(([name]) => name)} chosen=${content.specimens} onChange=${(specimens) => onChange({ specimens, page: null })} />`}`;
}

export function Look({ look, height, defaults, fonts: [usualFonts, otherFonts], onChange, onHeight }) {
  const valueOf = (name) => look[name] ?? defaults[name];
  const number = (name, label) => html`<${Field} label=${label}><${NumberInput} value=${valueOf(name)} onChange=${(value) => onChange({ [name]: value })} /><//>`;
  const isPreset = WIDTHS.some(([mm]) => mm === valueOf("width_mm"));
  const named = (names) => names.map((name) => [name, name]);
  return html`<${Field} label="Journal's size"><select value=${valueOf("width_mm")} onChange=${({ target }) => onChange({ width_mm: Number(target.value) })}>
      ${WIDTHS.map(([mm, words]) => option([mm, `${words} (${mm} mm)`]))}${!isPreset && option([valueOf("width_mm"), "Your own"])}
    </select><//>
    <div class="pair">
      ${number("width_mm", "Width (mm)")}
      <${Field} label="Height (mm)"><${NumberInput} value=${height} placeholder="Automatic" onChange=${onHeight} /><//>
    </div>
    <${Field} label="Font"><select value=${valueOf("font")} onChange=${({ target }) => onChange({ font: target.value })}>
      ${named(usualFonts).map(option)}${group("Other fonts of this computer", named(otherFonts))}
    </select><//>
    <div class="pair">${number("font_size", "Text size (pt)")}${number("dpi", "Dots per inch")}</div>`;
}

// `shown` has each axis with its range. They stay while a limit is refused, so that it can be mended.
export function Limits({ shown, limits, onChange }) {
  const axes = useRef([]);
  axes.current = shown ?? axes.current;
  const rows = [...new Map([...Object.keys(limits ?? {}).map((label) => [label, []]), ...axes.current])].sort(([a], [b]) => a.localeCompare(b));
  const set = (label, end, value) => {
    const all = Object.entries({ ...limits, [label]: (limits?.[label] ?? [null, null]).with(end, value) });
    onChange(Object.fromEntries(all.filter(([, ends]) => ends.some((each) => each !== null))));
  };
  const input = (label, range, end) => html`<${NumberInput} aria-label="${label} ${end ? "to" : "from"}" value=${limits?.[label]?.[end]}
    placeholder=${figure(range[end], 3).replaceAll(",", "")} onChange=${(value) => set(label, end, value)} />`;
  return rows.length > 0 && html`<details>
    <summary>Limits of the axes${Object.keys(limits ?? {}).length ? `: ${Object.keys(limits).length} set` : ""}</summary>
    ${rows.map(([label, range]) => html`<div class="field" key=${label}><small>${label}</small><div class="pair">${input(label, range, 0)}${input(label, range, 1)}</div></div>`)}
  </details>`;
}
