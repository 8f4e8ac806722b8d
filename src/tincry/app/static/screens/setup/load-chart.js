// The hits, and over them the load. The load is a chart of its own, so that it alone is drawn again while it is dragged.

import { useMemo, useRef, useState } from "preact/hooks";
import { Chart, axis } from "kit/chart.js";
import { counted, html } from "kit/html.js";
import { Await, useAnswer } from "kit/parts.js";
import { study } from "kit/state.js";

const COLOURS = { hits: "#0072b2", count: "#3e4c59", machine: "#d55e00", recorded: "#009e73" };
const MARGIN = { l: 56, r: 60, t: 8, b: 38 };
// The hits' two axes stand to the left of this share of the width.
const LEFT = 0.06;
const STATIC = { staticPlot: true };
const CLEAR = { margin: MARGIN, paper_bgcolor: "#0000", plot_bgcolor: "#0000" };

const widened = ([low, high], share) => [low - share * (high - low || 1), high + share * (high - low || 1)];
const coloured = (title, color, more) => axis(title, { color, linecolor: color, showgrid: false, tickmode: "auto", ...more });
const lineOf = ({ x, y }, line, shift = 0) => ({ x: x.map((each) => each + shift), y, mode: x.length > 1 ? "lines" : "markers", line, marker: { color: line.color } });
const countTicks = (total) => ({ rangemode: "tozero", ...(total > 9999 ? { tickformat: "~s" } : total < 10 && { tickmode: "linear", dtick: 1 }) });
const titleOf = ({ title, unit }) => (unit ? `${title} (${unit})` : title);

function Hits({ hits, span, hasTimes }) {
  const traces = useMemo(
    () => [
      { x: hits.x, y: hits.amplitude_db, mode: "markers", marker: { color: COLOURS.hits, size: hits.x.length > 1000 ? 3.5 : 5, opacity: 0.65 } },
      { x: hits.count_x, y: hits.count, visible: hasTimes, yaxis: "y2", mode: "lines", line: { color: COLOURS.count, width: 1.2, shape: "hv" } },
    ],
    [hits],
  );
  const layout = useMemo(
    () => ({
      ...CLEAR,
      xaxis: axis(hasTimes ? "AE time (s)" : "Hits, in their order", { range: [...span], domain: [LEFT, 1] }),
      yaxis: coloured("Amplitude (dB)", COLOURS.hits, { showgrid: true, range: hits.levels.length ? widened(hits.levels, 0.05) : [0, 100] }),
      yaxis2: coloured("Cumulative hits", COLOURS.count, { visible: hasTimes, overlaying: "y", anchor: "free", position: 0, ...countTicks(hits.total) }),
    }),
    [hits, ...span, hasTimes],
  );
  return html`<${Chart} traces=${traces} layout=${layout} config=${STATIC} label=${`The amplitudes and the running count of ${counted(hits.total, "hit")}`} />`;
}

function Curves({ machine, own, offset, isTrial, span }) {
  // Another quantity than the machine's gets no axis, as only its course in time matters then.
  const isApart = machine && own && own.unit !== machine.unit;
  const traces = [
    machine && lineOf(machine, { color: COLOURS.machine, width: 2.5, dash: isTrial ? "dash" : "solid" }, offset),
    own && { ...lineOf(own, { color: COLOURS.recorded, width: machine ? 1 : 2 }), yaxis: isApart ? "y2" : "y" },
  ].filter(Boolean);
  const layout = {
    ...CLEAR,
    xaxis: { range: [...span], domain: [LEFT, 1], visible: false },
    yaxis: coloured(titleOf(machine ?? own), machine ? COLOURS.machine : COLOURS.recorded, { side: "right", rangemode: "tozero" }),
    yaxis2: { overlaying: "y", visible: false, rangemode: "tozero" },
  };
  return html`<${Chart} traces=${traces} layout=${layout} config=${STATIC} label=${titleOf(machine ?? own)} />`;
}

// A round step of about a thousandth of what is in view.
const stepIn = ([start, end]) => 10 ** Math.round(Math.log10((end - start) / 1000));
const rounded = (value, step) => Number((Math.round(value / step) * step).toPrecision(12));

function Overlay({ about, own, hits, offset, isTrial, zoom, setZoom, onMove, onSettle }) {
  const machine = about.has_times && about.machine;
  const [drag, setDrag] = useState(null);
  const node = useRef();
  const curveEnds = machine ? [machine.x[0] + offset, machine.x.at(-1) + offset] : [];
  const ends = [...hits.ends, ...curveEnds, ...(own?.x.length ? [own.x[0], own.x.at(-1)] : [])];
  // The view stands still while the curve moves, unless that has left it.
  const whole = useRef();
  const isLost = whole.current && machine && (curveEnds[0] > whole.current[1] || curveEnds[1] < whole.current[0]);
  if (!whole.current || (isLost && !drag)) whole.current = widened(ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1], machine ? 0.06 : 0.02);
  const span = zoom ?? whole.current;

  function timeAt({ clientX }) {
    const { left, width } = node.current.getBoundingClientRect();
    const share = ((clientX - left - MARGIN.l) / (width - MARGIN.l - MARGIN.r) - LEFT) / (1 - LEFT);
    return span[0] + share * (span[1] - span[0]);
  }
  function zoomBy(factor, around) {
    const next = span.map((end) => around + (end - around) * factor);
    if (next[1] - next[0] > 1e-3) setZoom(next[1] - next[0] < whole.current[1] - whole.current[0] ? next : null);
  }
  // The break is what an offset is judged by.
  const zoomIn = () => zoomBy(0.25, Math.min(Math.max(curveEnds[1] ?? hits.ends[1] ?? 0, span[0]), span[1]) + (zoom ? 0 : 0.02 * (span[1] - span[0])));
  const showAll = () => ((whole.current = null), setZoom(zoom === null ? undefined : null));
  const onWheel = (event) => (event.preventDefault(), zoomBy(event.deltaY < 0 ? 0.8 : 1.25, timeAt(event)));

  function onKeyDown(event) {
    const steps = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, PageUp: 100, PageDown: -100 }[event.key];
    if (!steps) return;
    event.preventDefault();
    onMove(rounded(offset + steps * (event.shiftKey ? 10 : 1) * stepIn(span), stepIn(span)));
  }
  const slider = machine && {
    role: "slider",
    tabIndex: 0,
    "aria-label": "Offset of the load curve. Drag it, or use the arrow keys.",
    "aria-valuenow": offset,
    "aria-valuetext": `${offset} s`,
    onKeyDown,
    onKeyUp: onSettle,
    onBlur: onSettle,
    onPointerDown: (event) => event.button === 0 && (node.current.setPointerCapture(event.pointerId), setDrag({ at: timeAt(event), offset, x: event.clientX })),
    // A click that slips by a pixel must not replace an offset that was found.
    onPointerMove: (event) => drag && (drag.offset !== offset || Math.abs(event.clientX - drag.x) > 3) && onMove(rounded(drag.offset + timeAt(event) - drag.at, stepIn(span))),
    onLostPointerCapture: () => (setDrag(null), onSettle()),
  };

  const remarks = [
    machine && "Drag the curve, or nudge it with ← →. The wheel zooms.",
    machine && own && "Green is the AE instrument's input.",
    about.sections > 1 && "Recording was started again, and the last part is shown.",
    hits.is_thinned && "Dense hits are thinned out.",
  ];
  return html`<div class="overlay" ref=${node} onWheel=${onWheel} ...${slider}>
      <${Hits} hits=${hits} span=${span} hasTimes=${about.has_times} />
      ${(machine || own) && html`<${Curves} machine=${machine || undefined} own=${own} offset=${offset} isTrial=${isTrial} span=${span} />`}
    </div>
    <div class="row">
      <small class="space">${counted(hits.total, "hit")}. ${remarks.filter(Boolean).join(" ")}</small>
      <button onClick=${zoomIn}>Zoom in on the end</button><button onClick=${showAll}>Show all</button>
    </div>`;
}

// `onMove` is told each offset on the way, and `onSettle` when the user lets go.
export function LoadChart(props) {
  const [zoom, setZoom] = useState(null);
  const asked = useAnswer("load/hits", { study: study.value.name, source: props.about.name, span: zoom ?? null });
  return html`<${Await} asked=${asked} what="Drawing the hits">${(hits) => html`<${Overlay} ...${props} hits=${hits} zoom=${zoom} setZoom=${setZoom} />`}<//>`;
}
