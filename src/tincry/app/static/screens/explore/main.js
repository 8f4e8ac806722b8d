// The page: filters, the selection, labels and keys.

import { ask, byId, counted, element, headers, latest, show } from "./common.js";
import { showHit } from "./hit.js";
import { GLYPHS, Panel, colourOf } from "./panel.js";

// In order of preference; the first four that the run has columns for are shown.
const VIEWS = [
  { x: "time_s", y: "amplitude_db" },
  { x: "tsne1", y: "tsne2", kind: "map" },
  { x: "pc1", y: "pc2", kind: "map" },
  { x: "ld1", y: "ld2", kind: "map" },
  { x: "x_m", y: "y_m" },
  { x: "amplitude_db", y: "duration_s", logY: true },
  { x: "centroid_frequency_hz", y: "peak_frequency_hz" },
  { x: "hit_id", y: "amplitude_db" },
  { x: "counts", y: "energy_aj", logX: true, logY: true },
  { x: "amplitude_db", y: "rise_time_s", logY: true },
  { x: "hit_id", y: "channel" },
];
const WORDS = { cluster: "Cluster", predicted: "Prediction", source: "Recording", channel: "Channel", label: "Label in the run", mechanism: "Mechanism", "your labels": "Your labels" };

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  show(byId("notice"), event.reason.message);
});

// Undo takes back only what was done here. A reload keeps the name, and a copy of the tab gets its own.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
const tab = (sessionStorage.tab = (isReload && sessionStorage.tab) || crypto.randomUUID());
const about = await ask("about");
headers["Tincry-Run"] = about.id;
const filters = byId("filters").elements;
let selection = {};
let row = null;
let wanted = { step: 0 };

const page = {
  about,
  legend: new Map(),
  choice() {
    const number = (name) => (filters[name].value === "" ? null : Number(filters[name].value));
    const span = (name) => [number(`${name}_low`), number(`${name}_high`)];
    const [source, cluster] = [filters.source.value || null, filters.cluster.value || null];
    return { source, cluster, channel: number("channel"), time_s: span("time"), amplitude_db: span("amplitude"), colour: byId("colour").value, ...selection };
  },
  select(chosen) {
    selection = chosen;
    return Promise.all([refresh(), page.openHit(Object.keys(chosen).length ? { row: null } : {})]);
  },
  openHit({ step = 0, ...target } = {}) {
    wanted = { ...wanted, ...target, step: "row" in target ? 0 : wanted.step + step };
    return loadHit();
  },
};

const loadHit = latest(async () => {
  const question = { row, ...wanted, choice: page.choice(), order: byId("order").value, axes: panels.flatMap((each) => each.axes) };
  wanted = { step: 0 };
  const hit = await ask("hit", question);
  byId("hit").hidden = !hit;
  row = hit?.row ?? null;
  if (!hit) return show(byId("place"), "No hits");
  panels.forEach((each, at) => each.mark(hit.places.slice(2 * at, 2 * at + 2)));
  await showHit(hit, page.openHit);
});

const refresh = latest(async () => {
  const choice = page.choice();
  const counts = await ask("counts", choice);
  showLegend(counts.legend, choice.colour);
  const shown = counts.shown < about.hits ? `${counts.shown.toLocaleString("en")} of ${counted(about.hits, "hit")}` : counted(about.hits, "hit");
  byId("counts").textContent = counts.selected === null ? shown : `${counted(counts.selected, "hit")} selected`;
  byId("clear").hidden = counts.selected === null;
  byId("label-selection").disabled = !counts.selected;
  byId("labels").replaceChildren(...counts.labels.map((label) => new Option(label)));
  byId("export").href = `/api/export?${new URLSearchParams({ choice: JSON.stringify(choice), run: about.id })}`;
  const { hit, cluster } = counts.labelled;
  const others = counts.unmatched ? ` ${counts.unmatched.toLocaleString("en")} more are kept for hits that are not in this run.` : "";
  byId("saved").textContent = (hit + cluster ? `Saved: ${counted(hit, "label")} on hits, ${cluster.toLocaleString("en")} from clusters.` : "") + others;
  byId("copy").hidden = !(hit + cluster);
  await Promise.all(panels.map((each) => each.refresh()));
});

function showLegend(legend, colour) {
  const titleOf = ({ group }) => (group === "" ? "None" : colour === "cluster" || colour === "channel" ? `${WORDS[colour]} ${group}` : group);
  page.legend = new Map(legend.map((each) => [each.code, each.name || titleOf(each)]));
  // A name that is being typed must not vanish.
  if (document.activeElement.matches("#legend input")) return;
  const chips = legend.map((each) => {
    const glyph = element("i", {}, GLYPHS[Math.max(each.code, 0) % 7]);
    glyph.style.color = colourOf(about, each.code);
    const isChosen = selection.group === each.group;
    const onclick = () => page.select(isChosen ? {} : { group: each.group });
    const chip = element("span", { className: isChosen ? "chip chosen" : "chip" });
    chip.append(element("button", { className: "quiet", title: "Select these hits", onclick }, glyph, titleOf(each), element("small", {}, each.count.toLocaleString("en"))));
    if (colour === "cluster" && each.group !== "") {
      const onchange = ({ target }) => {
        target.blur();
        return label(target.value, { cluster: each.group });
      };
      chip.append(element("input", { value: each.name, placeholder: each.partly ? `partly “${each.partly}”` : "name it", maxLength: 200, ariaLabel: `Name of cluster ${each.group}`, onchange }));
    }
    return chip;
  });
  byId("legend").replaceChildren(...chips);
}

// Steps and labels take effect in the order of the keys, however slow the answers are.
let turn = Promise.resolve();
const inTurn = (work) => (turn = turn.catch(() => {}).then(work));
const move = (step) => inTurn(() => void page.openHit({ step }));

// The server writes the clusters' names into the report. If Excel held a file, it tries again when it is asked.
const followReport = latest(async () => {
  const line = byId("report");
  let news = line.textContent;
  const waiting = setTimeout(() => (line.textContent = "Updating the report…"), 500);
  try {
    news = (await ask("report")) || news;
  } finally {
    clearTimeout(waiting);
    line.textContent = news;
  }
});

function changed(message) {
  show(byId("notice"), about.missing);
  byId("status").textContent = message;
  refresh();
  page.openHit();
  followReport();
}

// Without a target, the open hit is labelled.
const label = (text, target) =>
  inTurn(async () => {
    if (!target) await loadHit.settled();
    const count = await ask("label", { tab, label: text, ...(target ?? { row }) });
    changed(text.trim() ? `Labelled ${counted(count, "hit")} “${text.trim()}”.` : `Took the label off ${counted(count, "hit")}.`);
  });

const undo = () => inTurn(async () => changed((await ask("undo", { tab })) ? "Undone." : "Nothing to undo in this tab."));

function firstViews() {
  const views = VIEWS.filter((each) => each.x in about.columns && each.y in about.columns);
  const isLine = new Set(about.sensors.y_m.filter((each) => each !== null)).size === 1;
  const distinct = views.filter((each) => !each.kind || each === views.find((other) => other.kind));
  return distinct.slice(0, 4).map((each) => (each.x === "x_m" && isLine && "time_s" in about.columns ? { x: "x_m", y: "time_s" } : each));
}

function onKey(event) {
  const isTyping = event.target.matches("input, select") && !(event.target.id === "label" && event.key.match(/Up|Down/));
  if (event.key === "Escape") return isTyping ? event.target.blur() : page.select({});
  // Letters such as ł come with AltGr, which Windows gives as Ctrl and Alt, and letters with an accent by a dead key.
  const isComposed = event.getModifierState("AltGraph") || ["Dead", "Process"].includes(event.key);
  if (isTyping || (event.altKey && !isComposed)) return;
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  const isLetter = isComposed || (event.key.length === 1 && event.key !== " " && !event.ctrlKey && !event.metaKey);
  // What is typed next begins a new label. Enter alone repeats the last.
  if (isLetter && event.target.id !== "label") byId("label").focus();
  if (isLetter || (step && event.target.id === "label")) byId("label").select();
  if (step) move(step);
  else if (isLetter) return;
  else if (event.key === "z" && (event.ctrlKey || event.metaKey)) undo();
  else if (event.key === "Enter" && event.target === document.body) byId("label-hit").click();
  else return;
  event.preventDefault();
}

document.title = `${about.title} · tincry`;
byId("title").textContent = about.title;
byId("cluster-word").textContent = WORDS[about.colourings[0]];
byId("colour").append(...about.colourings.map((each) => new Option(WORDS[each], each)));
show(byId("notice"), about.missing);
for (const [name, column] of [["source", "source"], ["channel", "channel"], ["cluster", about.colourings[0]]]) {
  filters[name].append(new Option("All", ""), ...about.choices[column].map((each) => new Option(each, each)));
  filters[name].parentElement.hidden = about.choices[column].length < 2 || (name === "cluster" && column === "channel");
}
const panels = firstViews().map((each) => new Panel(page, each));

const filtered = () => Promise.all([refresh(), page.openHit({ row: null })]);
const onChange = (id, work) => byId(id).addEventListener("change", ({ target }) => (target.matches("select") && target.blur(), work()));
onChange("filters", filtered);
onChange("colour", () => page.select(selection.region ? selection : {}));
onChange("drag", refresh);
onChange("order", () => page.openHit({ row: null }));
byId("filters").onreset = () => setTimeout(filtered);
byId("filters").onsubmit = (event) => event.preventDefault();
byId("labelling").onsubmit = (event) => {
  event.preventDefault();
  byId("label").blur();
  return label(byId("label").value);
};
byId("label-selection").onclick = () => label(byId("label").value, { choice: page.choice() });
byId("noise").onclick = () => label("noise", Object.keys(selection).length ? { choice: page.choice() } : null);
byId("undo").onclick = undo;
byId("clear").onclick = () => page.select({});
byId("previous").onclick = () => move(-1);
byId("next").onclick = () => move(1);
byId("copy").onclick = () => navigator.clipboard.writeText(about.train).then(() => (byId("status").textContent = `Copied: ${about.train}`));
// A download cannot show a refusal, so the server is asked first whether this is still its run.
byId("export").onclick = async (event) => {
  event.preventDefault();
  await inTurn(refresh);
  element("a", { href: byId("export").href, download: byId("export").download }).click();
};
addEventListener("keydown", onKey);
// A plot keeps a drag from taking the focus, and a name is saved only when its field loses that.
const leaveField = (target) => document.activeElement !== target && document.activeElement.matches("#legend input, #filters input") && document.activeElement.blur();
addEventListener("pointerdown", ({ target }) => leaveField(target), true);
// A button that kept the focus after a click would take the next Enter.
addEventListener("click", ({ target, detail }) => detail && target.closest("button, a")?.blur());
// Another tab may have labelled hits meanwhile.
document.addEventListener("visibilitychange", () => (document.hidden ? leaveField() : Promise.all([refresh(), page.openHit()])));
byId("status").textContent = "Click a hit to open it, drag to select, and step with the arrow keys.";
addEventListener("focus", followReport);
await refresh();
await page.openHit();
followReport();
