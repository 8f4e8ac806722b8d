// A dialog that chooses files and folders of this computer.

import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted, fileName, fileSize, html, stylesheet, when } from "kit/html.js";
import { Await, Dialog, Problem, useAnswer } from "kit/parts.js";
import { ask } from "kit/server.js";
import { remembered } from "kit/state.js";

await stylesheet("./chooser.css", import.meta.url);

const lastFolder = remembered("chooser folder", "");
const STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

// The whole paths that were chosen, or none if it was cancelled. `folders` lets folders be chosen too, and `files: false` nothing else.
export async function choosePaths({ title = "Choose", many = false, folders = false, files = true, endings = [] } = {}) {
  const places = await ask("browse/places");
  const holder = document.body.appendChild(document.createElement("div"));
  const paths = await new Promise((onDone) => render(html`<${Chooser} ...${{ title, many, folders, files, endings, places, onDone }} />`, holder));
  render(null, holder);
  holder.remove();
  return paths;
}

function Chooser({ title, many, folders, files, endings, places, onDone }) {
  const [folder, setFolder] = useState(lastFolder.peek() || places[0].path);
  const [text, setText] = useState(folder);
  const [containing, setContaining] = useState("");
  const [showsAll, setShowsAll] = useState(false);
  const [chosen, setChosen] = useState([]);
  const [problem, setProblem] = useState("");
  const chooseButton = useRef();
  const listing = useAnswer("browse/folder", { path: folder, containing, endings: showsAll ? [] : endings });
  const canChoose = (entry) => (entry.is_folder ? folders : files);
  const joined = (paths) => (many ? [...new Set([...chosen, ...paths])] : paths.slice(0, 1));
  const isTyped = text.trim() !== "" && text !== folder;

  function enter(path) {
    setFolder(path), setText(path), setContaining(""), setProblem("");
    if (!many) setChosen([]);
  }

  // Goes to what the Path field names, and gives all that is chosen with it.
  async function followTyped() {
    const named = await ask("browse/typed", { text, folder });
    if (named.length === 1 && named[0].is_folder) {
      enter(named[0].path);
      return folders ? joined([named[0].path]) : [];
    }
    enter(named[0].folder);
    const paths = joined(named.filter(canChoose).map((each) => each.path));
    setChosen(paths);
    chooseButton.current?.focus();
    return paths;
  }

  function finish(paths) {
    if (!paths.length) return setProblem(files ? "Pick a file in the list first." : "Pick a folder first.");
    lastFolder.value = folder;
    onDone(paths);
  }

  const showProblem = (error) => setProblem(error.message);
  const onSubmit = (event) => (event.preventDefault(), isTyped && followTyped().catch(showProblem));
  const takesFolder = folders && !chosen.length && !listing.problem;
  const choose = () => (isTyped ? followTyped().then(finish, showProblem) : finish(takesFolder ? [folder] : chosen));
  const onOpen = (entry) => (entry.is_folder ? (setChosen(chosen.filter((each) => each !== entry.path)), enter(entry.path)) : files && finish(joined([entry.path])));
  const trail = listing.answer?.trail ?? [];
  const goUp = () => trail.length > 1 && enter(trail.at(-2).path);

  return html`<${Dialog} title=${title} width=${900} onClose=${() => onDone([])}>
    <form class="row" onSubmit=${onSubmit}>
      <label for="chooser-path"><b>Path</b></label>
      <input id="chooser-path" class="space" value=${text} autofocus spellcheck=${false} autocomplete="off" placeholder="Type or paste a path, and press Enter"
        onFocus=${({ target }) => target.select()} onInput=${({ target }) => setText(target.value)} />
    </form>
    <${Problem} text=${problem} />
    <div class="chooser">
      <${Places} places=${places} folder=${folder} enter=${enter} />
      <div class="stack">
        <div class="row">
          <nav class="trail space" aria-label="Folders above">
            ${trail.map((each) => html`<button class="plain" onClick=${() => enter(each.path)}>${each.name}</button>`)}
          </nav>
          <input type="search" aria-label="Find by name" placeholder="Find by name" value=${containing} onInput=${({ target }) => setContaining(target.value)} />
        </div>
        <${Await} asked=${listing} what="Opening the folder">
          ${(answer) => html`<${Entries} ...${{ answer, many, chosen, canChoose, setChosen, onOpen, goUp }} isBusy=${listing.isBusy} />`}
        <//>
        <${LeftOut} answer=${listing.answer} onShowAll=${() => setShowsAll(true)} />
      </div>
    </div>
    <div class="row chosen">
      <span class="space" role="status">${chosen.length ? `${many ? `${chosen.length} picked: ` : ""}${chosen.map(fileName).join(", ")}` : hintOf(takesFolder, files, folder)}</span>
      ${many && chosen.length > 0 && html`<button class="plain" onClick=${() => setChosen([])}>Clear</button>`}
      <button onClick=${() => onDone([])}>Cancel</button>
      <button class="primary" ref=${chooseButton} onClick=${choose}>Choose</button>
    </div>
  <//>`;
}

function hintOf(takesFolder, files, folder) {
  if (!takesFolder) return "Pick one in the list. A double click opens a folder.";
  return html`The whole folder <b>${fileName(folder)}</b>${files && ", unless you pick something in it"}`;
}

function Places({ places, folder, enter }) {
  const button = (each) => html`<button class="plain" title=${each.path} aria-current=${each.path === folder} onClick=${() => enter(each.path)}>${each.title}</button>`;
  const group = (name) => html`<small>${name}</small>${places.filter((each) => each.group === name).map(button)}`;
  return html`<nav class="places" aria-label="Places">${[...new Set(places.map((each) => each.group))].map(group)}</nav>`;
}

function Entries({ answer: { entries, path }, many, chosen, canChoose, setChosen, onOpen, goUp, isBusy }) {
  const [cursor, setCursor] = useState(0);
  const list = useRef();
  const picked = new Set(chosen);
  // A plain effect waits for the next picture, and would undo a key that is pressed meanwhile.
  useLayoutEffect(() => setCursor(0), [path, entries.length]);
  useEffect(() => list.current.children[cursor]?.scrollIntoView({ block: "nearest" }), [cursor, path]);

  function pick(index, reachesBack) {
    const span = many && reachesBack ? entries.slice(Math.min(cursor, index), Math.max(cursor, index) + 1) : [entries[index]];
    const paths = span.filter(canChoose).map((each) => each.path);
    if (!reachesBack && picked.has(paths[0])) setChosen(chosen.filter((each) => each !== paths[0]));
    else setChosen(many ? [...new Set([...chosen, ...paths])] : paths);
    setCursor(index);
  }

  function onKeyDown(event) {
    const { key, shiftKey } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (key === "Backspace" || key === "ArrowLeft") goUp();
    else if (!entries[cursor] || isBusy) return;
    else if (key in STEPS) {
      const next = Math.max(0, Math.min(entries.length - 1, cursor + STEPS[key]));
      shiftKey ? pick(next, true) : setCursor(next);
    } else if (key === " ") pick(cursor, false);
    else if (key === "Enter" || (key === "ArrowRight" && entries[cursor].is_folder)) onOpen(entries[cursor]);
    else if (key === "a" && isCommand && many) setChosen([...new Set([...chosen, ...entries.filter(canChoose).map((each) => each.path)])]);
    else if (key.length === 1 && !isCommand) setCursor(nextWithInitial(entries, cursor, key));
    else return;
    event.preventDefault();
  }

  const row = (entry, index) => html`<div id="entry-${index}" role="option" aria-selected=${picked.has(entry.path)} aria-label=${entry.name}
    class="${index === cursor ? "cursor" : ""} ${entry.is_folder ? "folder" : canChoose(entry) ? "file" : "file soft"}"
    onClick=${(event) => event.detail < 2 && pick(index, event.shiftKey)} onDblClick=${() => onOpen(entry)}>
    <span class=${many && canChoose(entry) ? "tick" : ""}></span><span class="icon"></span><span title=${entry.name}>${entry.name}</span>
    <small>${!entry.is_folder && fileSize(entry.bytes)}</small><small>${when(entry.changed)}</small>
  </div>`;
  return html`<div class="entries" role="listbox" tabindex="0" ref=${list} aria-label="Files and folders" aria-multiselectable=${many} aria-busy=${isBusy}
    aria-activedescendant=${entries.length ? `entry-${cursor}` : null} onKeyDown=${onKeyDown}>
    ${entries.length ? entries.map(row) : html`<p class="empty soft">There is nothing to show in this folder.</p>`}
  </div>`;
}

function nextWithInitial(entries, cursor, letter) {
  const fits = (entry) => entry.name.toLowerCase().startsWith(letter.toLowerCase());
  const found = [entries.findIndex((entry, index) => index > cursor && fits(entry)), entries.findIndex(fits)];
  return found.find((index) => index >= 0) ?? cursor;
}

function LeftOut({ answer, onShowAll }) {
  if (answer?.more) return html`<small>${answer.more.toLocaleString("en")} more are not shown. Use “Find by name”.</small>`;
  if (answer?.of_other_kinds) return html`<small><button class="plain" onClick=${onShowAll}>Show ${counted(answer.of_other_kinds, "file")} of another kind</button></small>`;
  return html`<small>Double click or <kbd>Enter</kbd> opens · click or <kbd>Space</kbd> picks · <kbd>Backspace</kbd> goes up</small>`;
}
