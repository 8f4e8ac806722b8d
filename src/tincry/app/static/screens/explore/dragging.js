// A drag across a plot: a box, a lasso, or a click if it hardly moves. Corners are in pixels.

import { useRef, useState } from "preact/hooks";

const LEAST_MOVE_PX = 4;
// More would make its filter too long to read.
const MOST_CORNERS = 32;

// Drops the corners that change the outline least.
function simplified(corners) {
  const kept = [...corners];
  const area = ([x, y], at) => {
    const [[x0, y0], [x1, y1]] = [kept.at(at - 1), kept[(at + 1) % kept.length]];
    return Math.abs((x0 - x) * (y1 - y) - (x1 - x) * (y0 - y));
  };
  while (kept.length > 3) {
    const areas = kept.map(area);
    const least = Math.min(...areas);
    if (kept.length <= MOST_CORNERS && least > LEAST_MOVE_PX ** 2) break;
    kept.splice(areas.indexOf(least), 1);
  }
  return kept;
}

// All four of a box that is given by two.
export const outlineOf = ([first, ...rest]) => (rest.length === 1 ? [first, [rest[0][0], first[1]], rest[0], [first[0], rest[0][1]]] : [first, ...rest]);

// Gives the outline so far, and the handlers for the plot's element.
export function useDrag({ isLasso, onClick, onDrag, onHover }) {
  const path = useRef(null);
  const [shown, setShown] = useState(null);
  const pixelOf = ({ currentTarget, clientX, clientY }) => {
    const { left, top } = currentTarget.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const end = () => ((path.current = null), setShown(null));
  const handlers = {
    onPointerDown(event) {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      path.current = [pixelOf(event)];
    },
    onPointerMove(event) {
      const pixel = pixelOf(event);
      if (!path.current) return onHover(pixel);
      const last = path.current.at(isLasso ? -1 : 0);
      if (Math.hypot(pixel[0] - last[0], pixel[1] - last[1]) < LEAST_MOVE_PX) return;
      setShown((path.current = [...(isLasso ? path.current : [last]), pixel]));
    },
    onPointerUp(event) {
      const corners = path.current;
      end();
      if (corners?.length === 1) onClick(corners[0]);
      else if (corners) onDrag(simplified(corners), event.shiftKey);
    },
    onPointerCancel: end,
    onPointerLeave: () => onHover(null),
  };
  return [shown, handlers];
}
