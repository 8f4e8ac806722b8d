// Every setting of the recipe, by section or by search.

import { useState } from "preact/hooks";
import { counted, html, stylesheet } from "kit/html.js";
import { Empty, useAnswer } from "kit/parts.js";
import { fields } from "kit/schema.js";
import { Setting, ownTexts } from "kit/setting.js";
import { place, study, tell } from "kit/state.js";

await stylesheet("./settings.css", import.meta.url);

const [GENERAL, CHANGED] = ["General", "Changed by you"];
const sectionOf = (key) => fields[key].sections[0] ?? GENERAL;
const SECTIONS = [...new Set(Object.keys(fields).map(sectionOf))];
const mentions = (key, words) => [key, fields[key].title, fields[key].hint, ...fields[key].sections].join(" ").toLowerCase().includes(words.trim().toLowerCase());

function Methods() {
  const { answer: methods = [] } = useAnswer("settings/methods", { study: study.value.name }, JSON.stringify(study.value.recipe));
  const used = methods.findLast((each) => each.is_used) ?? methods[0];
  return html`<section class="stack">
    <h2>Start from a method</h2>
    <p class="soft">Each sets the features and the clusterer or classifier as its paper does. Your files, specimens, load and sensors stay.</p>
    ${methods.map((each) => html`<label><input type="radio" name="method" checked=${each === used} onChange=${() => tell("settings/use_method", { name: each.name })} /> <b>${each.name}</b> <span class="soft">${each.description}</span></label>`)}
  </section>`;
}

function Sections({ keys }) {
  const titleOf = (key) => fields[key].sections.join(": ") || GENERAL;
  return [...new Set(keys.map(titleOf))].map(
    (title) => html`<section class="stack" key=${title}>
      <h2>${title}</h2>
      <div class="settings">${keys.filter((key) => titleOf(key) === title).map((key) => html`<${Setting} key=${key} name=${key} />`)}</div>
    </section>`,
  );
}

export default function Settings() {
  const [search, setSearch] = useState(place.value.find ?? "");
  const [section, setSection] = useState(GENERAL);
  const changed = Object.keys(ownTexts.value);
  const keys = Object.keys(fields).filter((key) => (search ? mentions(key, search) : section === CHANGED ? changed.includes(key) : sectionOf(key) === section));
  const countIn = (title) => changed.filter((key) => title === CHANGED || sectionOf(key) === title).length;
  return html`<div class="split" style="--side: 250px">
    <nav class="card sections" aria-label="Sections">
      <input type="search" placeholder="Find a setting" aria-label="Find a setting" value=${search} onInput=${({ target }) => setSearch(target.value)} />
      ${[CHANGED, ...SECTIONS].map(
        (title) => html`<button aria-current=${!search && title === section} onClick=${() => (setSection(title), setSearch(""))}>
          ${title}${countIn(title) > 0 && html`<span class="tag" title=${counted(countIn(title), "changed setting")}>${countIn(title)}</span>`}
        </button>`,
      )}
    </nav>
    <div class="card stack all-settings">
      ${!search && section === GENERAL && html`<${Methods} />`}
      <${Sections} keys=${keys} />
      ${!keys.length && html`<${Empty} title=${search ? "No setting has these words" : "Every setting has its default"} text="Choose a section on the left." />`}
    </div>
  </div>`;
}
