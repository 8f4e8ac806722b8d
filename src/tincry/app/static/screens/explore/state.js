// What the user has chosen on this screen. It survives a reload, and the axes also go along to the next run.

import { batch, computed } from "@preact/signals";
import { remembered } from "kit/state.js";
import { folderOf, makeReview } from "./labelling.js";

export const WORDS = {
  cluster: "Cluster",
  predicted: "Prediction",
  source: "Recording",
  channel: "Channel",
  label: "Label in the run",
  mechanism: "Mechanism",
  "your labels": "Your labels",
};

// In order of preference; the first four that the run has columns for are shown.
const VIEWS = [
  { x: "time_s", y: "amplitude_db" },
  { x: "tsne1", y: "tsne2", isMap: true },
  { x: "pc1", y: "pc2", isMap: true },
  { x: "ld1", y: "ld2", isMap: true },
  { x: "x_m", y: "y_m" },
  { x: "x_m", y: "z_m", needsDepth: true },
  { x: "amplitude_db", y: "duration_s", logY: true },
  { x: "centroid_frequency_hz", y: "peak_frequency_hz" },
  { x: "hit_id", y: "amplitude_db" },
  { x: "counts", y: "energy_aj", logX: true, logY: true },
  { x: "amplitude_db", y: "rise_time_s", logY: true },
  { x: "y_m", y: "z_m", needsDepth: true },
  { x: "hit_id", y: "channel" },
];

function firstAxes({ columns, sensors }) {
  const hasDepth = new Set(sensors.z_m.filter((each) => each !== null)).size > 1;
  const views = VIEWS.filter((each) => each.x in columns && each.y in columns && (hasDepth || !each.needsDepth));
  const isLine = new Set(sensors.y_m.filter((each) => each !== null)).size === 1 && "time_s" in columns;
  const distinct = views.filter((each) => !each.isMap || each === views.find((other) => other.isMap));
  return distinct.slice(0, 4).map(({ x, y, logX = false, logY = false }) => ({
    x: { column: x, log: logX },
    y: { column: x === "x_m" && isLine ? "time_s" : y, log: logY },
  }));
}

export const isSameGroup = (one, other) => ["name", "colour", "k"].every((key) => one[key] === other[key]);

export function makeState(run, about, onLabels) {
  const kept = (name, initial) => remembered(`explore ${about.id} ${name}`, initial);
  const [filters, selection, zooms] = [kept("filters", {}), kept("selection", []), kept("zooms", {})];
  // `k` is that of the preview that is shown, if one is.
  const [colour, k, order, drag] = [kept("colour", about.colourings[0]), kept("k", null), kept("order", "time"), kept("drag", "box")];
  const ownAxes = remembered(`explore ${folderOf(run)} axes`, {});
  const colouring = computed(() => ({ colour: k.value ? "cluster" : colour.value, k: k.value }));
  const choice = computed(() => ({ ...colouring.value, filters: filters.value, selection: selection.value }));
  const plots = computed(() =>
    firstAxes(about).map((first, at) => {
      const own = ownAxes.value[at];
      const axes = own && own.x.column in about.columns && own.y.column in about.columns ? own : first;
      return { ...axes, zoom: zooms.value[JSON.stringify([at, axes])] ?? null };
    }),
  );
  const question = () => ({ choice: choice.peek(), plots: plots.peek(), order: order.peek() });
  const review = makeReview({ run, runId: about.id, question, onChange: onLabels });

  function select(parts) {
    selection.value = parts;
    return review.open(parts.length ? { row: null } : {});
  }

  // A group is selected only while its colours show, and the run's clusters are not those of a preview.
  function recolour(name, previewed = null) {
    batch(() => {
      [colour.value, k.value] = [name, previewed];
      selection.value = selection.value.filter((each) => each.corners);
      if (previewed) filters.value = { ...filters.value, cluster: null };
    });
    return review.open();
  }

  return {
    ...{ run, about, filters, selection, colour, k, order, drag, colouring, choice, plots, review, select, recolour },
    asked: { run, run_id: about.id },
    add: (part, isAdded) => select(isAdded ? [...selection.value, part] : [part]),
    filter: (values) => ((filters.value = values), review.open({ row: null })),
    setAxes: (at, { x, y }) => ((ownAxes.value = { ...ownAxes.value, [at]: { x, y } }), review.open()),
    zoom(at, range) {
      const { x, y } = plots.value[at];
      zooms.value = { ...zooms.value, [JSON.stringify([at, { x, y }])]: range };
    },
    reset() {
      batch(() => ([filters.value, selection.value, zooms.value, ownAxes.value, k.value] = [{}, [], {}, {}, null]));
      return review.open({ row: null });
    },
  };
}
