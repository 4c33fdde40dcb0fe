// A cell is [x, y] and a box [x, y, width, height], all BigInts.

export const bigs = (texts) => texts.map(BigInt);
export const plus = (cell, [dx, dy]) => [cell[0] + dx, cell[1] + dy, ...cell.slice(2)];
export const minus = (cell, [dx, dy]) => plus(cell, [-dx, -dy]);
export const middleOf = ([x, y, width, height]) => [x + width / 2n, y + height / 2n];
export const holds = ([left, top, width, height], [x, y]) =>
  x >= left && y >= top && x < left + width && y < top + height;

export function spanning(one, other) {
  const [[left, right], [top, bottom]] = one.map((a, axis) => (a < other[axis] ? [a, other[axis]] : [other[axis], a]));
  return [left, top, right - left + 1n, bottom - top + 1n];
}
