// A cell is [x, y] and a box is [x, y, width, height]. All are BigInts, so they are exact at any distance.

/** Return a cell or a box from the decimal texts that the server sends. */
export function bigs(texts) {
  return texts.map(BigInt);
}

/** Return a cell or a box, moved by [dx, dy]. */
export function plus([x, y, ...size], [dx, dy]) {
  return [x + dx, y + dy, ...size];
}

/** Return a cell or a box, moved back by [dx, dy]. */
export function minus(cellOrBox, [dx, dy]) {
  return plus(cellOrBox, [-dx, -dy]);
}

/** Return the box that holds one cell. */
export function boxOfCell([x, y]) {
  return [x, y, 1n, 1n];
}

/** Return a box's top-left cell. */
export function cornerOf([x, y]) {
  return [x, y];
}

/** Return a box's middle cell. Of two middle cells, that is the later. */
export function middleOf([x, y, width, height]) {
  return [x + width / 2n, y + height / 2n];
}

/** Return a box of the same size that has a cell in its middle. */
export function centredOn(box, cell) {
  return plus(box, minus(cell, middleOf(box)));
}

/** Return a box with a margin on every side. */
export function padded([x, y, width, height], margin) {
  return [x - margin, y - margin, width + 2n * margin, height + 2n * margin];
}

/** Tell whether a cell is in a box. */
export function holds([left, top, width, height], [x, y]) {
  return x >= left && y >= top && x < left + width && y < top + height;
}

/** Tell whether two cells, two boxes or two other short lists are equal. */
export function areSame(one, other) {
  return String(one) === String(other);
}

/** Return the smallest box that holds two cells. */
export function spanning([x1, y1], [x2, y2]) {
  const [left, right] = x1 < x2 ? [x1, x2] : [x2, x1];
  const [top, bottom] = y1 < y2 ? [y1, y2] : [y2, y1];
  return [left, top, right - left + 1n, bottom - top + 1n];
}
