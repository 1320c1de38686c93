/** Rectangles on the screen. Each is { left, top, right, bottom } in pixels, as a DOMRect is. */

const TOLERANCE = 1; // pixels, since browsers round scroll positions

export const AXES = [
  { start: "left", end: "right" },
  { start: "top", end: "bottom" },
];

export function getLength(rectangle, axis) {
  return rectangle[axis.end] - rectangle[axis.start];
}

/** Return `rectangle`, extended along each of `axes` to cover `other`. */
export function extendRectangle(rectangle, other, axes) {
  const { left, top, right, bottom } = rectangle;
  const extended = { left, top, right, bottom };
  for (const { start, end } of axes) {
    extended[start] = Math.min(rectangle[start], other[start]);
    extended[end] = Math.max(rectangle[end], other[end]);
  }
  return extended;
}

/** Return the side of `outer` that `inner` passes furthest, or null if `inner` is inside it. */
export function findOverflowSide(inner, outer) {
  const overflows = [
    ["left", outer.left - inner.left],
    ["right", inner.right - outer.right],
    ["top", outer.top - inner.top],
    ["bottom", inner.bottom - outer.bottom],
  ];
  const [side, distance] = overflows.reduce((a, b) => (b[1] > a[1] ? b : a));
  return distance > TOLERANCE ? side : null;
}

/** Whether `inner` is partly inside `outer` and partly outside it. */
export function isCropped(inner, outer) {
  const overlaps = AXES.every(
    ({ start, end }) => inner[start] < outer[end] && inner[end] > outer[start],
  );
  return overlaps && findOverflowSide(inner, outer) !== null;
}
