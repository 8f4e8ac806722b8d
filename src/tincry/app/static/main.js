// The frame of the page: the steps along its top, and the screen that the address names.

import { effect, signal } from "@preact/signals";
import { render } from "preact";
import { fileName, html } from "kit/html.js";
import { Action, Busy, Empty, Problem, Toasts, toast } from "kit/parts.js";
import { Progress } from "kit/progress.js";
import { ensureStudy, go, isAtWork, linkTo, place, shownRun, study, studyProblem } from "kit/state.js";

// Each is the default export of screens/NAME/screen.js. One that needs a run is given its folder as `run`.
const SCREENS = {
  home: {},
  open: { title: "Open", needs: "study" },
  setup: { title: "Set up", needs: "study" },
  run: { title: "Run", needs: "study" },
  explore: { title: "Explore", needs: "run" },
  teach: { title: "Teach", needs: "run" },
  publish: { title: "Publish", needs: "run" },
  watch: { title: "Watch" },
};
const loaded = signal({});
const screenName = () => (Object.hasOwn(SCREENS, place.value.screen) ? place.value.screen : "home");

effect(() => {
  const name = screenName();
  document.title = [SCREENS[name].title, place.value.study, "tincry"].filter(Boolean).join(" · ");
  if (!loaded.peek()[name]) import(`./screens/${name}/screen.js`).then((module) => (loaded.value = { ...loaded.peek(), [name]: module.default }));
});

function Step({ name }) {
  const { title, needs } = SCREENS[name];
  const isOpen = !needs || place.value.study || place.value.run;
  if (!isOpen) return html`<span class="off" title="Open some recordings first">${title}</span>`;
  return html`<a href=${linkTo(name)} aria-current=${name === screenName() ? "page" : null}>${title}</a>`;
}

function RunChoice() {
  const runs = study.value?.runs.filter((each) => each.exists).map((each) => each.run) ?? [];
  const choices = [...new Set([...runs, shownRun.value])];
  const onChange = ({ target }) => go(screenName(), { run: target.value });
  return html`<label>Showing <select value=${shownRun.value} onChange=${onChange}>${choices.map((each) => html`<option value=${each}>${fileName(each)}</option>`)}</select></label>`;
}

function Top() {
  const atWork = study.value?.runs.find(isAtWork);
  const name = place.value.study ?? (place.value.run && fileName(place.value.run));
  const home = { analyze: "run", simulate: "run", watch: "watch" }[atWork?.kind] ?? "teach";
  return html`<nav id="top" aria-label="Steps">
    <a class="brand" href=${linkTo("home")} aria-current=${screenName() === "home" ? "page" : null} title="The start page">tincry</a>
    ${name && html`<span class="name" title=${study.value?.folder}>${name}</span>`}
    ${Object.keys(SCREENS).slice(1).map((each) => html`<${Step} name=${each} />`)}
    <span class="space"></span>
    ${atWork && html`<a href=${linkTo(home)}><span class="spinner"></span>${atWork.name}: ${atWork.kind === "watch" ? "watching" : atWork.label}</a>`}
    ${SCREENS[screenName()].needs === "run" && shownRun.value && html`<${RunChoice} />`}
  </nav>`;
}

function Screen() {
  const name = screenName();
  const [Shown, { needs }] = [loaded.value[name], SCREENS[name]];
  if (!Shown || (needs && study.value === undefined)) return html`<${Busy} />`;
  if (needs === "study" && !study.value) {
    if (!place.value.run || place.value.study) return html`<${Empty} title="No study is open"><a class="button primary" href="#home">Go to the start page</a><//>`;
    const text = "To change its settings or run it again, tincry makes a study with its recordings, settings and labels. The run itself stays as it is.";
    return html`<${Empty} title="This run was made by a command" text=${text}><${Action} class="primary" work=${ensureStudy}>Make a study of it<//><//>`;
  }
  if (needs === "run" && !shownRun.value) {
    const atWork = study.value?.runs.find((each) => isAtWork(each) && each.kind !== "watch");
    if (atWork) return html`<div class="page"><div class="card stack"><h2>The results will show here</h2><${Progress} entry=${atWork} /></div></div>`;
    return html`<${Empty} title="There are no results yet" text="Run the analysis, and they will show here."><a class="button primary" href=${linkTo("run")}>Go to Run</a><//>`;
  }
  return needs === "run" ? html`<${Shown} key=${shownRun.value} run=${shownRun.value} />` : html`<${Shown} key=${place.value.study} />`;
}

addEventListener("unhandledrejection", (event) => {
  toast(event.reason?.message ?? "Something could not be loaded. Reload the page.", "bad");
  // What the server refuses is no fault of the page.
  if (event.reason?.constructor === Error) event.preventDefault();
});

const App = () => html`<${Top} /><${Problem} text=${studyProblem.value} /><main><${Screen} /></main><${Toasts} />`;
render(html`<${App} />`, document.body);
