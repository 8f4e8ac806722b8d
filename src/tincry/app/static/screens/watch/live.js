// The live page of one watch, to be read from across a lab.

import { useEffect, useState } from "preact/hooks";
import { counted, figure, fileName, html } from "kit/html.js";
import { Action, Busy, Command, Empty, Note, Problem, useAnswer } from "kit/parts.js";
import { isAtWork, linkTo, study, tell } from "kit/state.js";
import { Course, EventMap } from "./charts.js";
import { clock, merged, stateOf, unitOf, wordsOf } from "./words.js";

const RENEWED_MS = 1000;
const LAGGING_S = 5;

function useBoard(entry) {
  const [tick, setTick] = useState(0);
  const asked = useAnswer("watch/board", { study: study.value.name, name: entry.name }, [tick, entry.state]);
  const isChanging = isAtWork(entry) || asked.answer?.is_whole === false;
  useEffect(() => {
    const timer = isChanging && setInterval(() => setTick((before) => before + 1), RENEWED_MS);
    return () => clearInterval(timer);
  }, [isChanging]);
  return asked;
}

function Top({ entry, board }) {
  const [kind, text, advice] = stateOf(entry, board);
  const { name, run } = entry;
  const wasCut = entry.state === "interrupted";
  return html`<header class="row">
    <span class="state ${kind}" role="status">${text}</span>
    <span class="soft space" title=${board?.path}>${[board && fileName(board.path), name].filter(Boolean).join(" · ")}</span>
    ${isAtWork(entry)
      ? html`<span class="soft">${advice}</span>
        <${Action} class="large" disabled=${entry.label === "Stopping"} work=${() => tell("runs/cancel", { name })}>Stop watching<//>`
      : html`<a class="button plain" href=${linkTo("watch", { tab: "new" })}>${entry.state === "failed" ? "Change the set-up" : "New watch"}</a>
        <${Action} class=${wasCut ? "primary" : ""} work=${() => tell("runs/again", { name })}>Go on watching<//>
        ${entry.exists && !wasCut && html`<a class="button" href=${linkTo("publish", { run })}>Figures and report</a>
          <a class="button primary" href=${linkTo("explore", { run })}>Explore the hits</a>`}`}
  </header>`;
}

const Tile = ({ name, title, value, unit, below }) => html`<div class="card tile" data-tile=${name}>
  <h2>${title}</h2><p><b title=${value}>${value}</b> ${unit}</p><small>${below}</small>
</div>`;

function LoadTile({ board: { load, time_s: endS } }) {
  if (!load) return html`<${Tile} name="load" title="Load" value="–" below="None has come" />`;
  const [[factor, unit], { latest }] = [unitOf(load), load];
  // Three digits at the peak, so that the figure keeps its width.
  const peak = Math.max(...load.high, ...load.low.map(Math.abs)) * factor;
  const shown = (value) => (value * factor).toFixed(peak < 10 ? 2 : peak < 100 ? 1 : 0).replace("-", "−");
  const notes = [
    load.of === "load_n" && "stress_pa" in latest && `${figure(latest.stress_pa / 1e6, 3)} MPa`,
    Math.abs(endS - latest.time_s) > LAGGING_S && `at ${clock(latest.time_s)}`,
    `peak ${shown(peak / factor)}`,
  ];
  const title = load.of === "load_n" ? "Load" : "Stress";
  return html`<${Tile} name="load" title=${title} value=${shown(latest[load.of])} unit=${unit} below=${notes.filter(Boolean).join(" · ")} />`;
}

function StageTile({ board: { stages, has_model: hasModel, unfamiliar_share: unfamiliar } }) {
  const [now, before] = [stages.at(-1), stages.at(-2)];
  const since = now && [now.time_s !== null && `since ${clock(now.time_s)}`, before && `after ${before.stage}`].filter(Boolean).join(", ");
  const doubt = unfamiliar > 0.5 && html`<span class="tag warn">In doubt: most of the latest hits are unlike the model's</span>`;
  const below = doubt || (since ?? (hasModel ? "No label prevails yet" : "It takes a model"));
  return html`<${Tile} name="stage" title="Stage" value=${now?.stage ?? "–"} below=${below} />`;
}

const Tiles = ({ board, isLive }) => html`<div class="tiles">
  <${Tile} name="hits" title="Hits" value=${board.hits.toLocaleString("en")} below=${board.hits ? `the latest at ${clock(board.time_s)}` : "None yet"} />
  <${Tile} name="rate" title="Hit rate" value=${isLive ? figure(board.rate, board.rate < 100 ? 2 : 3) : "–"} unit=${isLive && "/s"}
    below=${`highest ${figure(Math.max(0, ...board.activity.rate), 3)} /s`} />
  <${LoadTile} board=${board} />
  <${StageTile} board=${board} />
</div>`;

function Places({ board }) {
  const { locations, doubts, events, kind } = board.map;
  const [located, all] = [locations.located ?? 0, Object.values(locations).reduce((sum, each) => sum + each, 0)];
  const shown = events.time_s.length < located ? `the last ${events.time_s.length.toLocaleString("en")} are shown` : "the latest are orange";
  return html`<section class="card stack map">
    <h2>${kind === "zone" ? counted(all, "event") : `${located.toLocaleString("en")} of ${counted(all, "event")} located`} ${located > 0 && html`<small>${shown}</small>`}</h2>
    ${locations["too few hits"] > all / 2 && html`<small>Most reach too few sensors for a place.</small>`}
    ${doubts.map((each) => html`<${Note} text=${each} />`)}
    <${EventMap} board=${board} />
  </section>`;
}

function Alerts({ board: { alerts, alert_count: count, warnings } }) {
  const line = (alert) => {
    const [kind, text] = wordsOf(alert);
    const repeats = alert.times > 1 && html` <small>${alert.times} times${alert.since_s !== null && ` since ${clock(alert.since_s)}`}</small>`;
    return html`<li key=${alert.number} class="note ${kind}"><time>${alert.time_s !== null && clock(alert.time_s)}</time><span>${text}${repeats}</span></li>`;
  };
  return html`<section class="card stack alerts">
    <h2>Alerts ${count > alerts.length && html`<small>the latest ${alerts.length} of ${count.toLocaleString("en")}</small>`}</h2>
    <div class="stack" tabindex="0">
      <ol aria-live="polite" aria-label="Alerts, newest first">${merged(alerts).map(line)}</ol>
      ${!count && html`<p class="soft">None so far.</p>`}
      ${warnings.map((each) => html`<${Note} text=${each} kind="" />`)}
    </div>
  </section>`;
}

function Activity({ board, isLive }) {
  if (board.activity.time_s.length || board.load) return html`<${Course} board=${board} />`;
  if (board.hits) return html`<${Empty} title="These hits have no times" text="So they are counted, but not drawn." />`;
  const text = isLive && "They show here as soon as the instrument writes them. If it does, and none come, its file may need describing: stop, and begin a new watch.";
  return html`<${Empty} title=${isLive ? "Waiting for hits" : "No hits came"} text=${text} />`;
}

function Board({ board, isLive }) {
  return html`${board.faults.map((each) => html`<${Problem} text=${each} />`)}
    ${!board.is_whole && html`<${Note} kind="" text="Reading what was found so far…" />`}
    <${Tiles} board=${board} isLive=${isLive} />
    <div class="panels ${board.map ? "with-map" : ""}">
      <section class="card stack"><${Activity} board=${board} isLive=${isLive} /></section>
      ${board.map && html`<${Places} board=${board} />`}
      <${Alerts} board=${board} />
    </div>`;
}

export function Live({ entry }) {
  const { answer: board, problem, isBusy } = useBoard(entry);
  const isLive = isAtWork(entry);
  const isTold = board?.faults.includes(entry.message);
  const nothing = html`<${Empty} title="Nothing was watched" text="Go on, or begin a new watch with another set-up." />`;
  return html`<div class="screen watch" data-state=${entry.state}>
    <${Top} entry=${entry} board=${board} />
    <${Problem} text=${problem ?? (entry.state === "failed" && !isTold && entry.message)} />
    ${entry.state === "interrupted" && html`<${Note} text="Nothing is lost. Go on, and tincry catches up with what the instrument has written since." />`}
    ${entry.state === "cancelled" && board && html`<${Note} text="It was ended before its tables and report were written. Nothing is lost: go on, and stop again." />`}
    ${board ? html`<${Board} board=${board} isLive=${isLive} />` : isLive || isBusy ? html`<${Busy} what="Getting ready to watch" />` : nothing}
    <${Command} text=${entry.command} />
  </div>`;
}
