// Mouse and touch: one pointer uses the tool, two pinch, and the wheel zooms.

import { holds, minus, plus, spanning } from "./boxes.js";
import { camera } from "./camera.js";
import { beginStroke, canDraw, endStroke, explainZoom, extendStroke } from "./drawing.js";
import { pointAt } from "./naming.js";
import { goToNearest, moved, showPlace } from "./navigation.js";
import { canvas, marks } from "./screen.js";
import { floatAround, floatTo, lift, place, select, stopFloating } from "./selection.js";
import { notePointer, tool } from "./tools.js";

const LEAST_DRAG = 4; // In pixels. Less is a click.

const pointers = new Map();
let gesture = null; // { start, isDrag, move(from, to), end(isDrag), abandon() }; without `move`, dragging pans.

const pixelOf = (event) => [event.offsetX, event.offsetY];
const middle = (pixels) => [0, 1].map((axis) => pixels.reduce((sum, pixel) => sum + pixel[axis], 0) / pixels.length);
const spread = ([a, b]) => (b ? Math.max(Math.hypot(a[0] - b[0], a[1] - b[1]), 1) : 1);

function drawing(cell) {
  if (!canDraw()) return { end: (isDrag) => isDrag || explainZoom() };
  const stroke = beginStroke(cell);
  const move = (from, to) => extendStroke(stroke, from, to);
  return { move, end: () => endStroke(stroke), abandon: () => endStroke(stroke, false) };
}

function selecting(cell) {
  const before = marks.selection;
  const move = (_, to) => select(spanning(cell, camera.blockAt(to)));
  return { move, end: (isDrag) => isDrag || select(null), abandon: () => select(before) };
}

function movingSelection(cell) {
  const [box, lifting] = [marks.selection, lift()];
  const afterLift = (action) => lifting.then(() => marks.floating && action());
  const move = (_, to) => afterLift(() => floatTo(plus(box, minus(camera.blockAt(to), cell))));
  return { move, end: () => afterLift(place), abandon: () => afterLift(stopFloating) };
}

// A mouse carries the cells and clicks them down. A finger drags them, and the Place button ends it.
function placing(cell, isTouch) {
  const { box } = marks.floating;
  if (!isTouch) {
    floatAround(cell);
    return { move: (_, to) => marks.floating && floatAround(camera.blockAt(to)), end: place };
  }
  const move = (_, to) => marks.floating && floatTo(plus(box, minus(camera.blockAt(to), cell)));
  return { move, end: (isDrag) => isDrag || (marks.floating && floatAround(cell)) };
}

function gestureFor(event) {
  const cell = camera.blockAt(pixelOf(event));
  if (event.button !== 0 || event.shiftKey) return {};
  if (marks.floating) return placing(cell, event.pointerType === "touch");
  if (tool() === "select") return (marks.selection && holds(marks.selection, cell) ? movingSelection : selecting)(cell);
  return tool() === "pen" ? drawing(cell) : { end: (isDrag) => isDrag || pointAt(cell) };
}

canvas.addEventListener("pointerdown", (event) => {
  notePointer(event.pointerType);
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, pixelOf(event));
  marks.cursor = null;
  gesture?.abandon?.();
  gesture = { ...(pointers.size === 1 ? gestureFor(event) : {}), start: pixelOf(event), isDrag: false };
});

canvas.addEventListener("pointermove", (event) => {
  const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
  showPlace(to);
  if (!from)
    return marks.floating ? marks.floating.isPlaced || floatAround(camera.blockAt(to)) : pointAt(camera.blockAt(to));
  const before = [...pointers.values()];
  const after = [...pointers.set(event.pointerId, to).values()];
  if (gesture) gesture.isDrag ||= spread([gesture.start, to]) >= LEAST_DRAG;
  if (gesture?.move) return gesture.move(from, to);
  camera.pan(middle(after).map((value, axis) => value - middle(before)[axis]));
  camera.zoomBy(Math.log2(spread(after) / spread(before)), middle(after));
  return moved();
});

for (const type of ["pointerup", "pointercancel"]) {
  canvas.addEventListener(type, (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (type === "pointerup") gesture?.end?.(gesture.isDrag);
    else gesture?.abandon?.();
    gesture = null;
  });
}

canvas.addEventListener("pointerleave", (event) => {
  showPlace(null);
  if (event.pointerType !== "touch") pointAt(null);
});
canvas.addEventListener("dblclick", (event) => canDraw() || goToNearest(camera.blockAt(pixelOf(event))));
canvas.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
    camera.zoomBy(Math.min(Math.max(-pixels / 250, -1), 1), pixelOf(event));
    moved();
  },
  { passive: false },
);
canvas.addEventListener("contextmenu", (event) => event.preventDefault());
