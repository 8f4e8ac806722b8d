// One layout: its tables at the side, and its drawing with the preview.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { html } from "kit/html.js";
import { Empty } from "kit/parts.js";
import { Setting } from "kit/setting.js";
import { go, place, remembered, study } from "kit/state.js";
import { useBreaks } from "./breaks.js";
import { Drawing } from "./drawing.js";
import { ErrorKey, useErrors } from "./errors.js";
import { Findings, layoutDoubt } from "./findings.js";
import { frameOf, isRound, kindNeeded } from "./frames.js";
import { extentOf, joined } from "./paper.js";
import { isCorner, OutlineTable, PartChoice, Select, useOutline } from "./part.js";
import { isGuard, SensorTable, useSensors } from "./placing.js";
import { usePreview } from "./preview.js";
import { channelsOf } from "./sharing.js";
import { originOf, Speed } from "./speed.js";

const PANELS = { sensors: "Positions", speed: "Wave speed", outline: "Outline", more: "More" };
const SNAPS = { 1: "1", 5: "5", 10: "10", 50: "50", 0.1: "0.1" };
const MORE = ["arrival", "model", "timing_error_s", "margin", "slow_speed_m_per_s", "relative", "zones_only"];
const VIEWS = {
  "locate.speed_m_per_s": { panel: "speed" },
  "locate.positions": { panel: "speed" },
  "locate.calibration": { panel: "speed" },
  "locate.outline": { panel: "outline" },
};
const BLANK_PAPER = [[0, 400], [0, 300]];
const look = remembered("sensors", { snap: 5, showsEvents: true, showsErrors: true });
const setLook = (changed) => (look.value = { ...look.value, ...changed });

function bodyOf(frame, locate, view, placed) {
  if (frame.kind === "sphere") return [[0, 360], [-90, 90]];
  if (frame.kind === "line") return view.length ? [[0, view.length], [0, 0]] : null;
  if (frame.kind !== "cylinder") return null;
  const [low, high] = placed.length > 1 ? extentOf(frame, placed)[0] : [0, 0];
  const reach = Math.PI * frame.wall.radius;
  return [locate.ends_mm.length ? locate.ends_mm : [Math.min(low - reach / 2, 0), Math.max(high + reach / 2, 3 * reach)], [0, 360]];
}

function paperOf(frame, body, corners, placed, isComplete) {
  if (body) return body;
  const reaches = corners.flatMap(({ x_mm, y_mm, diameter_mm }) => [-0.5, 0.5].map((half) => ({ x_mm: x_mm + half * (diameter_mm ?? 0), y_mm: y_mm + half * (diameter_mm ?? 0) })));
  if (corners.length) return extentOf(frame, reaches);
  const blank = frame.up ? BLANK_PAPER : [BLANK_PAPER[0], [0, 0]];
  if (!placed.length) return blank;
  const own = extentOf(frame, placed, 0.3);
  return isComplete && own[0][1] > own[0][0] ? [own[0], frame.up ? own[1] : [0, 0]] : joined(blank, extentOf(frame, placed));
}

function marksOf(rows, frame, kind) {
  const nameOf = (row, index) => (kind === "sensor" ? `Channel ${row.channel}` : `Break ${index + 1}`);
  const marks = rows.map(frame.shown).map((row, index) => ({ index, kind, row, text: row.channel, name: nameOf(row, index) }));
  const isWanted = ({ row }) => (kind === "sensor" ? Number.isInteger(row.channel) && !isGuard(row) : Number.isFinite(row.time_s));
  return { placed: marks.filter(({ row }) => frame.isPlaced(row)), waiting: marks.filter((mark) => !frame.isPlaced(mark.row) && isWanted(mark)) };
}

function Panels({ panel, onChoose, hasOutline }) {
  const names = Object.keys(PANELS).filter((name) => name !== "outline" || hasOutline);
  return html`<div class="panels" role="group" aria-label="What to set">${names.map((name) => html`<button aria-pressed=${name === panel} onClick=${() => onChoose(name)}>${PANELS[name]}</button>`)}</div>`;
}

function Key({ shaded, hasBreaks, isWall }) {
  const toggle = (name) => html`<input type="checkbox" checked=${look.value[name]} onChange=${({ target }) => setLook({ [name]: target.checked })} />`;
  return html`<div class="key">
    <div class="row">
      <label>${toggle("showsEvents")} Events <b>•</b></label>
      <span class="space">${hasBreaks && html`<b class="break">+</b> Known breaks and misses`}</span>
      <${Select} label=${isWall ? "Snap (mm, °)" : "Snap (mm)"} value=${look.value.snap} options=${SNAPS} onChoose=${(snap) => setLook({ snap: Number(snap) })} />
    </div>
    <div class="row">
      <label title="The radius that would hold a source 9 times in 10">${toggle("showsErrors")} Expected error</label>
      ${shaded && html`<${ErrorKey} shaded=${shaded} />`}
    </div>
  </div>`;
}

export function Editor(props) {
  const { overview, layout } = props;
  const { locate } = study.value.recipe;
  const kind = layout.rows.length ? kindNeeded(layout.rows) : channelsOf(overview, layout.sources).length < 3 ? "line" : "plate";
  const [view, setWholeView] = useState({ kind, projection: "xy", panel: "sensors", origin: originOf(locate), picked: null });
  const setView = (changed) => setWholeView((old) => ({ ...old, ...changed }));
  useLayoutEffect(() => {
    // A message has led here, to one setting.
    const { find, screen, ...rest } = place.value;
    if (!find) return;
    setView(VIEWS[find] ?? {});
    go(screen, rest);
  }, [place.value.find]);
  const frameFor = (rows) => frameOf(study.value.recipe.locate, rows, view.kind, view.projection);
  const sensors = useSensors(props, frameFor);
  const breaks = useBreaks(props, () => frameFor(sensors.rows));
  const outline = useOutline(props);
  const frame = frameFor(sensors.rows);
  const frameKey = JSON.stringify([frame.across, frame.up, frame.wall]);

  const panel = view.panel === "outline" && frame.kind !== "plate" ? "sensors" : view.panel;
  const [ofSensors, ofBreaks] = [marksOf(sensors.rows, frame, "sensor"), marksOf(breaks.rows, frame, "break")];
  const [edited, marks, fixed] = panel === "speed" && view.origin === "breaks" ? [breaks, ofBreaks, ofSensors] : [sensors, ofSensors, ofBreaks];
  function onPut(index, numbers) {
    const moved = (row) => Object.fromEntries(frame.columns.map(({ name }) => [name, numbers && (numbers[name] ?? row[name] ?? 0)]));
    setView({ kind: isRound(frame.kind) ? view.kind : frame.kind });
    edited.set(edited.rows.map((row, at) => (at === index ? frame.stored({ ...row, ...moved(row) }) : row)), true);
  }

  const placed = ofSensors.placed.map(({ row }) => row);
  const count = placed.filter((row) => !isGuard(row)).length;
  const corners = frame.kind === "plate" ? outline.rows.filter(isCorner) : [];
  const fitted = [frameKey, sensors.edition, outline.edition, view.length, locate.ends_mm.join()];
  const body = useMemo(() => bodyOf(frame, locate, view, placed), fitted);
  const extent = useMemo(() => paperOf(frame, body, corners, placed, !ofSensors.waiting.length), fitted);
  const { preview, plan, ...start } = usePreview(props, count, look.value.showsErrors);
  const shaded = useErrors(look.value.showsErrors && (preview.answer?.errors ?? plan?.errors), frame, frameKey);
  const shared = { overview, layout, frame, sensors, breaks, outline, onPick: (picked) => setView({ picked }) };
  const lacksDiameter = isRound(locate.shape) && !frame.wall && !placed.length;
  // While channels are still being placed, that they have no place is no fault.
  const isUnderWay = ofSensors.waiting.length > 0 && count < 2;
  const doubt = layout.file && !isUnderWay && layoutDoubt(frame, count, preview.answer?.found);
  const offTheWall = isRound(locate.shape) && !frame.wall && !lacksDiameter && "The sensors do not all lie on such a wall about the origin, so they are shown by x, y and z.";

  return html`<div class="split sensors">
    <div class="card stack">
      <${Panels} panel=${panel} hasOutline=${frame.kind === "plate"} onChoose=${(chosen) => setView({ panel: chosen, picked: null })} />
      ${panel === "sensors" && html`<${SensorTable} ...${shared} />`}
      ${panel === "speed" && html`<${Speed} origin=${view.origin} onOrigin=${(origin) => setView({ origin })} ...${shared} />`}
      ${panel === "outline" && html`<${OutlineTable} ...${shared} />`}
      ${panel === "more" && [...(locate.shape === "cylinder" ? ["caps", "cap_depth_mm"] : []), ...MORE].map((name) => html`<${Setting} key=${name} name="locate.${name}" />`)}
      ${panel !== "sensors" && overview.layouts.length > 1 && html`<small>What you set here holds for all layouts.</small>`}
    </div>
    <div class="card stack">
      <div class="row"><${PartChoice} view=${view} setView=${setView} ...${shared} /></div>
      ${lacksDiameter
        ? html`<${Empty} title="Give its diameter first" text="Type it above, and the wall is drawn here, unrolled." />`
        : html`<${Drawing} frame=${frame} extent=${extent} body=${body} isOpenEnded=${frame.kind === "cylinder" && !locate.ends_mm.length} outline=${corners} snap=${look.value.snap} fixed=${fixed.placed} marks=${marks.placed}
            next=${marks.waiting.find(({ index }) => index === view.picked) ?? marks.waiting[0]} picked=${view.picked} onPick=${shared.onPick} onPut=${onPut}
            shaded=${shaded} events=${look.value.showsEvents && preview.answer?.events} known=${preview.answer?.known} />`}
      <${Key} shaded=${shaded} hasBreaks=${ofBreaks.placed.length > 0} isWall=${frame.wall} />
    </div>
    <${Findings} preview=${preview} plan=${plan} doubt=${doubt || offTheWall} isBlank=${count < 2} ...${start} />
  </div>`;
}
