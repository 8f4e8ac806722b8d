// Where the user is, which is in the address, and the open study, which is on disk.

import { computed, effect, signal } from "@preact/signals";
import { ask, latest } from "kit/server.js";

function placeInAddress() {
  const [screen, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), screen: screen || "home" };
}

// `screen`, `study`, `run`, and whatever a screen adds, such as `tab`.
export const place = signal(placeInAddress());
addEventListener("hashchange", () => (place.value = placeInAddress()));

// The study and the run go along unless `more` names them.
export function linkTo(screen, more = {}) {
  const { study, run } = place.value;
  const entries = Object.entries({ study, run, ...more }).filter(([, value]) => value);
  return `#${screen}${entries.length ? `?${new URLSearchParams(entries)}` : ""}`;
}

export function go(screen, more) {
  location.hash = linkTo(screen, more);
  place.value = placeInAddress();
}

// `name`, `folder`, `inputs`, the whole `recipe`, and `runs`, oldest first. Null without one, and undefined while it loads.
export const study = signal(undefined);
export const studyProblem = signal("");
export const isAtWork = (entry) => ["running", "waiting"].includes(entry.state);
const opened = computed(() => JSON.stringify(place.value.study ? { study: place.value.study } : { run: place.value.run }));
let poll;

export const refreshStudy = latest(async () => {
  const asked = opened.peek();
  let [found, problem] = [study.peek() ?? null, ""];
  try {
    found = await ask("study/about", JSON.parse(asked));
  } catch (error) {
    problem = error.message;
  }
  if (asked !== opened.peek()) return;
  studyProblem.value = problem;
  if (JSON.stringify(found) !== JSON.stringify(study.peek())) study.value = found;
  if (found && !place.peek().study) location.replace(linkTo(place.peek().screen, { ...place.peek(), screen: null, study: found.name }));
  clearTimeout(poll);
  if (found?.runs.some(isAtWork)) poll = setTimeout(refreshStudy, problem ? 3000 : 400);
});

effect(() => {
  if (JSON.parse(opened.value).study !== study.peek()?.name || !study.peek()) study.value = undefined;
  refreshStudy();
});
addEventListener("focus", refreshStudy);

// The folder of the run that is shown: the chosen one, or else the study's latest.
export const shownRun = computed(() => place.value.run ?? study.value?.runs.findLast((each) => each.exists && each.kind !== "watch")?.run);

export const settingOf = (key) => key.split(".").reduce((table, name) => table?.[name], study.value?.recipe);

let lastTold = Promise.resolve();
export const whenSaved = () => lastTold.catch(() => {});

// Asks about the open study, and then reads it again. These take turns, so a run starts only once what was typed before it is saved.
export async function tell(name, question = {}) {
  const whole = { study: study.value.name, ...question };
  const answer = await (lastTold = whenSaved().then(() => ask(name, whole)));
  await refreshStudy();
  return answer;
}

// Saves settings by their dotted keys. Null gives one its default.
export const change = (changes) => tell("study/change", { changes });

// A run that a command made gets a study when something is to be made from it.
export async function ensureStudy() {
  if (study.value) return;
  const { screen, ...more } = place.value;
  go(screen, { ...more, study: await ask("study/adopt", { run: shownRun.value }) });
  await refreshStudy();
}

// A signal that survives a reload.
export function remembered(name, initial) {
  const kept = signal(JSON.parse(sessionStorage.getItem(name)) ?? initial);
  effect(() => sessionStorage.setItem(name, JSON.stringify(kept.value)));
  return kept;
}
