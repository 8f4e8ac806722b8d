// The plots that a run opens with.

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

export function firstAxes({ columns, sensors }) {
  const hasDepth = new Set(sensors.z_m.filter((each) => each !== null)).size > 1;
  const views = VIEWS.filter((each) => each.x in columns && each.y in columns && (hasDepth || !each.needsDepth));
  const isLine = new Set(sensors.y_m.filter((each) => each !== null)).size === 1 && "time_s" in columns;
  const distinct = views.filter((each) => !each.isMap || each === views.find((other) => other.isMap));
  return distinct.slice(0, 4).map(({ x, y, logX = false, logY = false }) => ({
    x: { column: x, log: logX },
    y: { column: x === "x_m" && isLine ? "time_s" : y, log: logY },
  }));
}
