// Choose a figure, see it as it will be, and save it.

import { useState } from "preact/hooks";
import { html } from "kit/html.js";
import { Action, Await, Busy, Command, Empty, Field, Note, Problem, useAnswer } from "kit/parts.js";
import { addressOf, ask } from "kit/server.js";
import { ensureStudy, linkTo, place, remembered, study } from "kit/state.js";
import { Content, Limits, Look } from "./form.js";
import { Menu } from "./menu.js";

const FORMATS = { pdf: "PDF", svg: "SVG", png: "PNG", tif: "TIFF" };
// On the screen: half as large again as in print, where there is room.
const PIXELS_PER_MM = 5.7;
const chosen = remembered("publish.figure", null);
// A paper's figures share their look. What each shows is kept by its run and its name.
const look = remembered("publish.look", {});
const format = remembered("publish.format", "pdf");
const contents = remembered("publish.contents", {});
const saves = remembered("publish.saves", 0);

const addressOfSaved = (name) => addressOf("publish/saved_figure", { study: study.value.name, name });

async function save(question) {
  await ensureStudy();
  const names = await ask("publish/save", { ...question, study: study.value.name, format: format.value });
  for (const name of names) Object.assign(document.createElement("a"), { href: addressOfSaved(name), download: name }).click();
  saves.value += 1;
  return `Saved in the study and downloaded: ${names.join(", ")}`;
}

function Saved() {
  const { answer } = useAnswer("publish/saved", study.value && { study: study.value.name }, saves.value);
  if (!answer?.files.length) return null;
  return html`<section class="card stack saved" aria-label="Saved figures">
    <div class="row"><h3>Saved figures</h3><small>in ${answer.folder}</small></div>
    ${answer.files.map(({ name, command }) => html`<div class="file" key=${name}><a download href=${addressOfSaved(name)}>${name}</a><${Command} text=${command} /></div>`)}
  </section>`;
}

function Picture({ drawn, shows, isStale }) {
  const [size, setSize] = useState(null);
  const onLoad = ({ target }) => setSize([target.naturalWidth, target.naturalHeight].map((pixels) => Math.round(pixels / drawn.pixels_per_mm)));
  return html`<div class="sheet ${isStale ? "stale" : ""}"><img src=${drawn.image} alt=${shows} onLoad=${onLoad} style=${size && `max-width: min(100%, ${size[0] * PIXELS_PER_MM}px)`} /></div>
    <small class="size">${size && `${size[0]} × ${size[1]} mm`}</small>
    ${drawn.notes.map((text) => html`<${Note} text=${text} />`)}`;
}

function Preview({ entry, asked, drawn, onReset }) {
  return html`<section class="card stack preview" aria-label="Preview" aria-busy=${asked.isBusy}>
    <div class="row"><h2 class="space">${entry.title}</h2>${asked.isBusy && drawn && html`<span class="spinner"></span>`}</div>
    <p class="soft">${entry.shows}</p>
    ${asked.problem && html`<div class="empty"><${Problem} text=${asked.problem} /><button onClick=${onReset}>Reset this figure</button></div>`}
    ${!asked.problem && (drawn ? html`<${Picture} drawn=${drawn} shows=${entry.shows} isStale=${asked.isBusy} />` : html`<${Busy} what="Drawing" />`)}
  </section>`;
}

function Saving({ question, pages, disabled }) {
  const [news, setNews] = useState("");
  const saveWith = (more) => save({ ...question, options: { ...question.options, ...more } }).then(setNews);
  return html`<div class="saving">
    <div role="status"><${Note} kind="good" text=${news} /></div>
    <${Field} label="Format"><select value=${format.value} onChange=${({ target }) => (format.value = target.value)}>
      ${Object.entries(FORMATS).map(([ending, name]) => html`<option value=${ending}>${name}</option>`)}
    </select><//>
    <${Action} class="primary large" disabled=${disabled} work=${saveWith}>Save figure<//>
    ${pages > 1 && html`<${Action} class="plain" work=${() => saveWith({ page: "all" })}>Save all ${pages} pages<//>`}
  </div>`;
}

// The last answer stays while the next is on its way, but not that of another figure.
const ownAnswer = (asked, figure) => (asked.answer?.figure === figure ? asked.answer : undefined);

function Studio({ run, figures, defaults, fonts }) {
  const entry = figures.find((each) => each.name === (place.value.figure ?? chosen.value)) ?? figures[0];
  const choose = (name) => ((chosen.value = name), place.value.figure && location.replace(linkTo("publish", { figure: name })));
  const [figure, key] = [entry.name, `${entry.name} ${run}`];
  const content = contents.value[key] ?? {};
  const setContent = (changes) => (contents.value = { ...contents.value, [key]: { ...content, ...changes } });
  // Another width may leave fewer pages.
  const setLook = (changes) => ((look.value = { ...look.value, ...changes }), setContent({ page: null }));
  const reset = () => ((contents.value = { ...contents.value, [key]: {} }), (look.value = {}));
  const question = { run, figure, options: { ...look.value, ...content } };
  const offered = ownAnswer(useAnswer("publish/options", { run, figure }), figure);
  const asked = useAnswer("publish/preview", { ...question, options: { ...question.options, dpi: null } });
  const drawn = ownAnswer(asked, figure);
  return html`<div class="split studio">
    <${Menu} label="Figures" entries=${figures} chosen=${figure} onChoose=${choose} />
    <div class="stack"><${Preview} entry=${entry} asked=${asked} drawn=${drawn} onReset=${reset} /><${Saved} /></div>
    <div class="card side">
      <div class="stack" key=${figure}>
        ${offered && html`<${Content} offered=${offered} content=${content} pages=${drawn?.pages} onChange=${setContent} />`}
        <${Look} look=${look.value} height=${content.height_mm} defaults=${defaults} fonts=${fonts} onChange=${setLook} onHeight=${(mm) => setContent({ height_mm: mm })} />
        <${Limits} shown=${drawn?.limits} limits=${content.limits} onChange=${(limits) => setContent({ limits })} />
      </div>
      <${Saving} key=${key} question=${question} pages=${drawn?.pages} disabled=${Boolean(asked.problem)} />
    </div>
  </div>`;
}

export default function Figures({ run }) {
  const none = html`<${Empty} title="This run has nothing to draw" text="It has no hits. Lower the threshold or drop the filter, and run it again."><a class="button primary" href=${linkTo("setup")}>Go to Set up</a><//>`;
  return html`<${Await} asked=${useAnswer("publish/figures", { run })} what="Finding the figures of this run">
    ${(answer) => (answer.figures.length ? html`<${Studio} run=${run} ...${answer} />` : none)}
  <//>`;
}
