// The hits of a plot, painted on a canvas under Plotly's axes.
// As Plotly's own points, four plots of 2,400 took 0.6 s of the browser's time, where a whole selection now takes 0.08 s.
// Places are as the server sends them: logarithms where an axis is logarithmic.

export const GLYPHS = "●■▲◆▼✚✖";
export const SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x"];
export const shapeOf = (code) => Math.max(code, 0) % SYMBOLS.length;
export const colourOf = (palette, code) => palette[code < 0 ? 0 : 1 + (code % 8)];

const CROSS = [[1, 3], [1, 1], [3, 1], [3, -1], [1, -1], [1, -3], [-1, -3], [-1, -1], [-3, -1], [-3, 1], [-1, 1], [-1, 3]].map(([x, y]) => [x / 2.4, y / 2.4]);
const OUTLINES = [
  null,
  [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  [[0, -1.3], [1.2, 0.9], [-1.2, 0.9]],
  [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  [[0, 1.3], [1.2, -0.9], [-1.2, -0.9]],
  CROSS,
  CROSS.map(([x, y]) => [(x - y) / Math.SQRT2, (x + y) / Math.SQRT2]),
];
const REACH_PX = 9;

// Between places and pixels, for a chart as Plotly has just laid it out.
export function frameOf(chart) {
  const { width, height, margin, xaxis, yaxis } = chart._fullLayout;
  const [[x0, x1], [y0, y1]] = [xaxis.range, yaxis.range];
  const box = { left: margin.l, top: margin.t, width: width - margin.l - margin.r, height: height - margin.t - margin.b };
  return {
    box,
    size: [width, height],
    toPixel: (x, y) => [box.left + ((x - x0) / (x1 - x0)) * box.width, box.top + ((y1 - y) / (y1 - y0)) * box.height],
    toPlace: (left, top) => [x0 + ((left - box.left) / box.width) * (x1 - x0), y1 - ((top - box.top) / box.height) * (y1 - y0)],
    holds: (left, top) => left >= box.left && left <= box.left + box.width && top >= box.top && top <= box.top + box.height,
  };
}

// Small groups lie on top, and the hits outside the selection under all.
export function layersOf(data) {
  const faint = [];
  const groups = Map.groupBy(data.rows.keys(), (at) => (data.chosen[at] ? data.codes[at] : faint));
  const layers = [...groups].map(([key, members]) => ({ code: key === faint ? -1 : key, isFaint: key === faint, members }));
  const looks = layers.map((each) => ({ ...each, size: data.density || each.isFaint || each.members.length > 300 ? 4 : 6, opacity: each.isFaint ? 0.3 : 0.8 }));
  return looks.sort((a, b) => b.isFaint - a.isFaint || b.members.length - a.members.length);
}

export const DENSITY_SHADES = [[238, 241, 244], [135, 148, 161]];

function paintDensity(pen, frame, { x, y, z }) {
  const [cells, [light, dark]] = [z.toReversed().flat(), DENSITY_SHADES];
  const [image, most] = [new ImageData(z[0].length, z.length), Math.max(...cells) || 1];
  cells.forEach((level, at) => level !== null && image.data.set([...light.map((each, part) => each + ((dark[part] - each) * level) / most), 255], 4 * at));
  const small = new OffscreenCanvas(image.width, image.height);
  small.getContext("2d").putImageData(image, 0, 0);
  const [[left, top], [right, bottom]] = [frame.toPixel(x[0], y.at(-1)), frame.toPixel(x.at(-1), y[0])];
  pen.imageSmoothingEnabled = false;
  pen.drawImage(small, left, top, right - left, bottom - top);
}

function paintLayer(pen, frame, data, { code, members, size, opacity }, palette) {
  const [outline, radius] = [OUTLINES[shapeOf(code)], size / 2];
  Object.assign(pen, { fillStyle: colourOf(palette, code), globalAlpha: opacity });
  for (const at of members) {
    const [left, top] = frame.toPixel(data.x[at], data.y[at]);
    pen.beginPath();
    if (outline) for (const [x, y] of outline) pen.lineTo(left + x * radius, top + y * radius);
    else pen.arc(left, top, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

export function paint(canvas, frame, data, palette) {
  [canvas.width, canvas.height] = frame.size.map((each) => each * devicePixelRatio);
  const [pen, { left, top, width, height }] = [canvas.getContext("2d"), frame.box];
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.rect(left, top, width, height);
  pen.clip();
  if (data.density) paintDensity(pen, frame, data.density);
  for (const layer of layersOf(data)) paintLayer(pen, frame, data, layer, palette);
}

// The position in `data` of the hit under the pointer, if there is one.
export function nearest(frame, data, [left, top]) {
  let [found, least] = [undefined, REACH_PX];
  data.x.forEach((x, at) => {
    const [across, down] = frame.toPixel(x, data.y[at]);
    const distance = Math.hypot(across - left, down - top);
    if (distance < least) [found, least] = [at, distance];
  });
  return found;
}
