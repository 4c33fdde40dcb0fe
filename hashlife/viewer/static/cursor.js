// The keyboard on the grid. The arrow keys move floating cells, or else the cursor, or else the camera.

import { showNotice } from "./alerts.js";
import { boxOfCell, middleOf, plus, spanning } from "./boxes.js";
import { camera } from "./camera.js";
import { beginStroke, canDraw, endStroke, explainZoom } from "./drawing.js";
import { aimAt, placeIfInSight } from "./floating.js";
import { marks } from "./marks.js";
import { pointAt } from "./naming.js";
import { moved, pan, showPlace, visibleCursor } from "./navigation.js";
import { paint } from "./screen.js";
import { select } from "./selection.js";
import { status } from "./session.js";

/** An arrow pans by about a tenth of the canvas. */
const PAN_PIXELS = 80;
/** From afar, where one cell is too small to see, an arrow moves a mark by about this many pixels. */
const FAR_MOVE_PIXELS = 4n;
/** With Shift, floating cells move this many times as far. */
const SHIFT_FACTOR = 10n;

/** The cell where a selection by Shift and the arrows began, or null. */
let anchor = null;

function keepInView(cell) {
  if (!camera.holds(boxOfCell(cell))) {
    camera.centreOn(boxOfCell(cell));
    moved();
  }
}

function putCursor(cell) {
  marks.cursor = cell;
  keepInView(cell);
  pointAt(cell);
  showPlace();
  paint();
}

/** Take the cursor away. */
export function hideCursor() {
  marks.cursor = null;
  anchor = null;
  pointAt(null);
  paint();
}

/** Return how far an arrow moves a mark. A direction is [dx, dy], where each is -1, 0 or 1. */
function moveOf(direction, factor = 1n) {
  const cellsPerMove = camera.zoom < 0 ? FAR_MOVE_PIXELS << BigInt(Math.ceil(-camera.zoom)) : 1n;
  return direction.map((sign) => BigInt(sign) * cellsPerMove * factor);
}

/** Move the cursor, and with Shift select up to it. One that has been left off the screen begins in its middle. */
function moveCursor(direction, withShift) {
  const cursor = visibleCursor();
  const from = cursor ?? camera.blockAt(camera.middle);
  if (!withShift) {
    anchor = null;
  } else if (!cursor || !anchor) {
    anchor = from;
  }
  putCursor(plus(from, moveOf(direction)));
  if (anchor) {
    select(spanning(anchor, marks.cursor));
  }
}

/** Do what an arrow key does. */
export function arrow(direction, withShift) {
  if (marks.floating) {
    aimAt(plus(marks.floating.box, moveOf(direction, withShift ? SHIFT_FACTOR : 1n)));
    keepInView(middleOf(marks.floating.box));
  } else if (status.kind === "life" && (marks.cursor || withShift)) {
    moveCursor(direction, withShift);
  } else {
    pan(direction.map((sign) => -sign * PAN_PIXELS));
  }
}

/** Do what Enter does: place floating cells, or draw at the cursor, or else bring the cursor onto the screen. */
export async function enter() {
  const cursor = visibleCursor();
  if (marks.floating) {
    await placeIfInSight();
  } else if (!cursor) {
    showNotice("The arrows move the cursor, and with Shift select. Enter draws, and Esc hides it.");
    anchor = null;
    putCursor(camera.blockAt(camera.middle));
  } else if (canDraw()) {
    await endStroke(beginStroke(cursor));
  } else {
    explainZoom();
  }
}
