// What the parts of the page share. Users' text reaches the page only as text nodes, or through `literal`.

export const byId = (id) => document.getElementById(id);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function show(node, text) {
  node.hidden = !text;
  node.textContent = text ?? "";
}

// Plotly reads some tags in its texts.
export const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const headers = { "Content-Type": "application/json" };

export async function ask(name, question = {}) {
  const request = { method: "POST", headers, body: JSON.stringify(question) };
  const response = await fetch(`/api/${name}`, request).catch(() => {
    throw new Error("The explorer has stopped, so nothing can be saved. Start `tincry view` again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Runs `work` once at a time. Calls that come meanwhile lead to one more run, so the last answer is never stale.
export function latest(work) {
  let running = null;
  let again = false;
  const run = () => {
    again = true;
    running ??= (async () => {
      try {
        while (again) {
          again = false;
          await work();
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
  return Object.assign(run, { settled: () => running });
}

export const INK = "#1f2933";
export const CONFIG = { displayModeBar: false, responsive: true, showTips: false, doubleClick: false };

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

export const layout = (more) => ({
  margin: { l: 52, r: 12, t: 8, b: 36 },
  font: { family: "system-ui, Segoe UI, sans-serif", size: 10, color: INK },
  showlegend: false,
  ...more,
});
