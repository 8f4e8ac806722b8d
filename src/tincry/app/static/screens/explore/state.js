// What the user has chosen on this screen. It survives a reload, and the axes also go along to the next run.

import { batch, computed } from "@preact/signals";
import { remembered } from "kit/state.js";
import { folderOf, makeReview } from "./labelling.js";
import { firstAxes } from "./views.js";

export const WORDS = {
  cluster: "Cluster",
  predicted: "Prediction",
  source: "Recording",
  channel: "Channel",
  label: "Label in the run",
  mechanism: "Mechanism",
  "your labels": "Your labels",
};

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
