// The server prepares the plots while the browser is still loading Plotly. A fault is told when the screen asks again.

import { ask } from "kit/server.js";
import { shownRun } from "kit/state.js";
import { firstAxes } from "./views.js";

const run = shownRun.peek();
if (run) ask("explore/about", { run }).then((about) => ask("explore/view", { run, choice: {}, plots: firstAxes(about) })).catch(() => {});
