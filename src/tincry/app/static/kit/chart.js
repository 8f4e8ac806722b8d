// Plotly, in tincry's look.

import { useEffect, useRef } from "preact/hooks";
import { html } from "kit/html.js";

await new Promise((resolve, reject) => document.head.append(Object.assign(document.createElement("script"), { src: "vendor/plotly.js", onload: resolve, onerror: reject })));

export const INK = "#1f2933";
export const CONFIG = { displayModeBar: false, showTips: false };

// Plotly reads some tags in its texts.
export const literal = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const axis = (title, more = {}) => ({
  title: { text: literal(title), standoff: 4 },
  showline: true,
  linecolor: "#9aa5b1",
  gridcolor: "#f0f2f5",
  zeroline: false,
  ticks: "outside",
  ticklen: 3,
  exponentformat: "power",
  minexponent: 6,
  ...more,
});

export const layoutOf = (more) => ({
  margin: { l: 56, r: 14, t: 10, b: 38 },
  font: { family: "Segoe UI, system-ui, sans-serif", size: 11, color: INK },
  showlegend: false,
  ...more,
});

// `on` has a function for each of Plotly's events, such as `{ relayout(event, node) {} }`. It fills a `.stack` or a `.screen`.
export function Chart({ traces, layout, config, on = {}, label, ...more }) {
  const node = useRef();
  const handlers = useRef();
  const drawing = useRef();
  handlers.current = on;
  useEffect(() => {
    const chart = node.current;
    const isNew = !chart.data;
    drawing.current = Plotly.react(chart, traces, layoutOf(layout), { ...CONFIG, ...config }).then(() => handlers.current.drawn?.(chart));
    if (isNew) for (const name of Object.keys(on)) chart.on(`plotly_${name}`, (event) => handlers.current[name]?.(event, chart));
  }, [traces, layout]);
  useEffect(() => {
    const chart = node.current;
    const isResized = () => chart.offsetParent && chart._fullLayout && (chart.clientWidth !== chart._fullLayout.width || chart.clientHeight !== chart._fullLayout.height);
    const observer = new ResizeObserver(() => isResized() && Plotly.Plots.resize(chart));
    observer.observe(chart);
    // Plotly throws if a chart is purged while it is being drawn.
    return () => (observer.disconnect(), drawing.current.then(() => Plotly.purge(chart)));
  }, []);
  return html`<div class="chart" role="img" aria-label=${label} ref=${node} ...${more}></div>`;
}
