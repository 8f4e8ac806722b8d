// One of the linked plots. The server sends places as logarithms where an axis is logarithmic.

import { CONFIG, INK, ask, axis, byId, counted, element, latest, layout, literal } from "./common.js";

const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x"];
export const GLYPHS = "●■▲◆▼✚✖";
export const colourOf = (about, code) => about.palette[code < 0 ? 0 : 1 + (code % 8)];

export class Panel {
  constructor(page, { x, y, logX = false, logY = false }) {
    this.page = page;
    this.figure = byId("panel").content.firstElementChild.cloneNode(true);
    this.chart = this.part(".chart");
    this.ring = element("div", { className: "ring", hidden: true });
    this.view = null;
    this.refresh = latest(() => this.draw());
    const columns = Object.entries(page.about.columns).sort((a, b) => a[1].localeCompare(b[1]));
    for (const [name, column, log] of [["x", x, logX], ["y", y, logY]]) {
      this.part(`.${name}`).append(...columns.map(([value, title]) => new Option(title, value, false, value === column)));
      this.part(`.log-${name}`).checked = log;
    }
    this.part("figcaption").onchange = (event) => {
      event.target.blur();
      this.zoom(null);
      page.openHit();
    };
    this.part(".svg").onclick = () => this.save();
    this.figure.append(this.ring);
    byId("plots").append(this.figure);
  }

  part(selector) {
    return this.figure.querySelector(selector);
  }

  get axes() {
    return ["x", "y"].map((name) => ({ column: this.part(`.${name}`).value, log: this.part(`.log-${name}`).checked }));
  }

  zoom(view) {
    this.view = view;
    return this.refresh();
  }

  async draw() {
    const [x, y] = this.axes;
    const data = await ask("plot", { choice: this.page.choice(), x, y, view: this.view });
    const isNew = !this.chart.data;
    await Plotly.react(this.chart, this.traces(data, x, y), this.layout(data, x, y), CONFIG);
    this.note = data.density ? `${data.rows.length.toLocaleString("en")} of ${counted(data.count, "hit")} drawn` : "";
    this.part("small").textContent = [this.note, this.view && "double-click to zoom out"].filter(Boolean).join(" · ");
    if (isNew) this.listen();
    this.mark(this.place);
  }

  traces(data, x, y) {
    const { about, legend } = this.page;
    const [across, up] = [x, y].map((each) => (value) => (each.log ? 10 ** value : value));
    const traces = [];
    if (data.density) {
      const { density } = data;
      const colorscale = [[0, "#eef1f4"], [1, "#8794a1"]];
      traces.push({ type: "heatmap", x: density.x.map(across), y: density.y.map(up), z: density.z, colorscale, showscale: false, hoverinfo: "skip" });
    }
    // Small groups lie on top, and the selection on top of all.
    const places = {};
    data.codes.forEach((code, at) => (places[data.selected?.[at] === false ? "faint" : code] ??= []).push(at));
    const depth = ([key, members]) => (key === "faint" ? Number.MAX_VALUE : members.length);
    for (const [key, members] of Object.entries(places).sort((a, b) => depth(b) - depth(a))) {
      const faint = key === "faint";
      const code = faint ? -1 : Number(key);
      traces.push({
        mode: "markers",
        name: literal(legend.get(code) ?? "Other"),
        showlegend: !faint,
        x: members.map((at) => across(data.x[at])),
        y: members.map((at) => up(data.y[at])),
        customdata: members.map((at) => data.rows[at]),
        marker: { color: colourOf(about, code), symbol: SYMBOLS[Math.max(code, 0) % 7], size: members.length > 300 || faint ? 4 : 6, opacity: faint ? 0.3 : 0.8 },
        hovertemplate: "%{x:.4~g}, %{y:.4~g}<extra></extra>",
      });
    }
    if (data.load) traces.push({ ...data.load, name: "Load", mode: "lines", yaxis: "y2", line: { color: INK, width: 1 }, hoverinfo: "skip" });
    if (this.isMap(x, y) && about.sensors.channel.length) {
      const marker = { symbol: "square", size: 14, color: INK };
      const text = about.sensors.channel.map(String);
      traces.push({ name: "Sensors", x: about.sensors[x.column], y: about.sensors[y.column], mode: "markers+text", marker, text, textfont: { color: "white", size: 9 }, hoverinfo: "skip" });
    }
    return traces;
  }

  isMap(x, y) {
    return [x, y].every((each) => /^[xyz]_m$/.test(each.column) && !each.log);
  }

  layout(data, x, y) {
    const scale = (each, range) => axis(this.page.about.columns[each.column], { type: each.log ? "log" : "linear", ...(each.log && { tickformat: "~g", nticks: 5 }), ...(range ? { range } : { autorange: true }) });
    return layout({
      xaxis: scale(x, this.view?.slice(0, 2)),
      yaxis: { ...scale(y, this.view?.slice(2)), ...(this.isMap(x, y) && { scaleanchor: "x" }) },
      ...(data.load && { yaxis2: axis("Load (kN)", { overlaying: "y", side: "right", showgrid: false, tickmode: "auto" }) }),
      margin: { l: 52, r: data.load ? 52 : 12, t: 8, b: 36 },
      dragmode: byId("drag").value,
      hovermode: "closest",
      selections: [],
    });
  }

  listen() {
    this.chart.on("plotly_click", (event) => this.page.openHit({ row: event.points[0].customdata }));
    this.chart.on("plotly_afterplot", () => this.mark(this.place));
    this.chart.on("plotly_selected", (event) => {
      const { range, lassoPoints } = event ?? {};
      if (!range && !lassoPoints) return;
      const [x, y] = this.axes;
      const along = (each, value) => (each.log ? Math.log10(value) : value);
      const [xs, ys] = range ? [[0, 1, 1, 0].map((at) => range.x[at]), [0, 0, 1, 1].map((at) => range.y[at])] : [lassoPoints.x, lassoPoints.y];
      this.page.select({ region: { x, y, corners: xs.map((value, at) => [along(x, value), along(y, ys[at])]) } });
    });
    this.chart.on("plotly_relayout", (event) => {
      if ("xaxis.range[0]" in event || "yaxis.range[0]" in event) this.zoom([...this.chart.layout.xaxis.range, ...this.chart.layout.yaxis.range]);
    });
    this.chart.on("plotly_doubleclick", () => this.zoom(null));
  }

  // A ring laid over the plot: drawing it all again would make stepping slow.
  mark(place) {
    this.place = place;
    const { xaxis, yaxis, margin } = this.chart.layout ?? {};
    const shares = place?.map((value, at) => {
      const range = [xaxis, yaxis][at]?.range ?? [];
      return value === null ? NaN : (value - range[0]) / (range[1] - range[0]);
    });
    this.ring.hidden = !shares?.every((share) => share >= 0 && share <= 1);
    if (this.ring.hidden) return;
    this.ring.style.left = `${margin.l + shares[0] * (this.chart.clientWidth - margin.l - margin.r)}px`;
    this.ring.style.bottom = `${margin.b + shares[1] * (this.chart.clientHeight - margin.b - margin.t)}px`;
  }

  save() {
    const legend = { orientation: "h", y: 1, yanchor: "bottom" };
    const text = `${this.note}: a random sample, the loudest and the outliers. The shade is the density of all.`;
    const annotations = this.note ? [{ text, xref: "paper", x: 0, yref: "paper", y: 0, yanchor: "top", yshift: -42, showarrow: false }] : [];
    const margin = { l: 60, r: 60, t: 40, b: this.note ? 65 : 45 };
    const figure = { data: this.chart.data, layout: { ...this.chart.layout, showlegend: true, legend, annotations, margin } };
    return Plotly.downloadImage(figure, { format: "svg", width: 680, height: 420, filename: "plot" });
  }
}
