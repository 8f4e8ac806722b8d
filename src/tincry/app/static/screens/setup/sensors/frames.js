// A frame says by which numbers people name a place on a part, and how those lie on the drawing. Files always hold x, y and z.

export const XYZ = ["x_mm", "y_mm", "z_mm"];
export const isNumber = Number.isFinite;
export const rounded = (value) => Number(value.toFixed(3));

const FLAT = ["line", "plate", "volume"];
const DEGREE = Math.PI / 180;
// As far as the library lets a sensor stand off a wall, as a share of the radius.
const OFF_THE_WALL = 0.03;

// `mm` is the length of one of its units on the drawing.
const length = (name) => ({ name, title: `${name[0]} (mm)`, mm: 1 });
const turn = (name, title, radius) => ({ name, title: `${title} (°)`, mm: radius * DEGREE });
const hasXyz = (row) => XYZ.every((name) => isNumber(row[name]));
const angleOf = (first, second) => rounded((Math.atan2(second, first) / DEGREE + 360) % 360) % 360;

function flat(kind, projection) {
  const columns = XYZ.slice(0, FLAT.indexOf(kind) + 1).map(length);
  const [across, up] = kind === "volume" ? [...projection].map((letter) => length(`${letter}_mm`)) : columns;
  const isPlaced = (row) => columns.every(({ name }) => isNumber(row[name]));
  const stored = (row) => (isPlaced(row) ? { ...row, y_mm: row.y_mm ?? 0, z_mm: row.z_mm ?? 0 } : row);
  return { kind, columns, across, up, isPlaced, shown: (row) => row, stored };
}

// A row that is half typed keeps its own numbers, as it has no x, y and z yet.
function round(kind, across, up, fromXyz, toXyz) {
  const isPlaced = (row) => isNumber(row[across.name]) && isNumber(row[up.name]);
  const shown = (row) => (hasXyz(row) ? { ...row, ...fromXyz(row) } : row);
  const stored = (row) => ({ ...row, ...(isPlaced(row) ? toXyz(row) : { x_mm: null, y_mm: null, z_mm: null }) });
  return { kind, columns: [across, up], across, up, isPlaced, shown, stored };
}

// The names along an axis and across it, in the order in which the angle turns.
const about = (axis) => [0, 1, 2].map((step) => XYZ[("xyz".indexOf(axis) + step) % 3]);

function cylinder(axis, radius) {
  const [along, first, second] = about(axis);
  const fromXyz = (row) => ({ along_mm: rounded(row[along]), angle_deg: angleOf(row[first], row[second]) });
  const toXyz = ({ along_mm, angle_deg }) => ({ [along]: along_mm, [first]: radius * Math.cos(angle_deg * DEGREE), [second]: radius * Math.sin(angle_deg * DEGREE) });
  return round("cylinder", { name: "along_mm", title: "Along (mm)", mm: 1 }, turn("angle_deg", "Angle", radius), fromXyz, toXyz);
}

function sphere(radius) {
  const fromXyz = ({ x_mm, y_mm, z_mm }) => ({ angle_deg: angleOf(x_mm, y_mm), latitude_deg: rounded(Math.atan2(z_mm, Math.hypot(x_mm, y_mm)) / DEGREE) });
  const toXyz = ({ angle_deg, latitude_deg }) => {
    const ring = radius * Math.cos(latitude_deg * DEGREE);
    return { x_mm: ring * Math.cos(angle_deg * DEGREE), y_mm: ring * Math.sin(angle_deg * DEGREE), z_mm: radius * Math.sin(latitude_deg * DEGREE) };
  };
  return round("sphere", turn("angle_deg", "Longitude", radius), turn("latitude_deg", "Latitude", radius), fromXyz, toXyz);
}

export const isRound = (shape) => ["cylinder", "sphere"].includes(shape);
export const wallFrame = (shape, wall) => ({ ...(shape === "sphere" ? sphere(wall.radius) : cylinder(wall.axis, wall.radius)), wall });

// The wall about the origin on which all of the rows lie, if there is one.
function wallOf(locate, rows) {
  const placed = rows.filter(hasXyz);
  for (const axis of locate.axis === "auto" ? "zxy" : locate.axis) {
    const names = locate.shape === "sphere" ? XYZ : about(axis).slice(1);
    const radii = placed.map((row) => Math.hypot(...names.map((name) => row[name])));
    const radius = locate.diameter_mm === "auto" ? radii[0] : locate.diameter_mm / 2;
    if (radius > 0 && radii.every((each) => Math.abs(each - radius) <= OFF_THE_WALL * radius)) return { axis, radius };
  }
}

// The simplest flat kind that hides none of the rows' numbers.
export function kindNeeded(rows) {
  const uses = (name) => rows.some((row) => row[name]);
  return uses("z_mm") ? "volume" : uses("y_mm") ? "plate" : "line";
}

export const isSimpler = (kind, other) => FLAT.includes(kind) && FLAT.indexOf(kind) < FLAT.indexOf(other);

// A wall that cannot be unrolled, such as one with sensors on its caps, is drawn as a volume.
export function frameOf(locate, rows, chosenKind, projection) {
  if (isRound(locate.shape)) {
    const wall = wallOf(locate, rows);
    return wall ? wallFrame(locate.shape, wall) : flat("volume", projection);
  }
  const kinds = [chosenKind, kindNeeded(rows), locate.outline ? "plate" : "line"];
  return flat(kinds.reduce((most, each) => (isSimpler(most, each) ? each : most)), projection);
}
