// The server reads the run while the browser is still loading Plotly. A fault is told when the screen asks again.

import { ask } from "kit/server.js";
import { shownRun } from "kit/state.js";

if (shownRun.peek()) ask("explore/about", { run: shownRun.peek() }).catch(() => {});
