// The keyboard on the grid. Arrow keys move floating cells, or else the cursor, or else the camera.

import { showNotice } from "./alerts.js";
import { middleOf, plus, spanning } from "./boxes.js";
import { camera } from "./camera.js";
import { beginStroke, canDraw, endStroke, explainZoom } from "./drawing.js";
import { pointAt } from "./naming.js";
import { moved, pan, showPlace } from "./navigation.js";
import { marks, paint } from "./screen.js";
import { floatTo, place, select } from "./selection.js";
import { state } from "./session.js";

const PAN_PIXELS = 80;
let anchor = null; // Where a selection by Shift and the arrows began.

function keepInView(cell) {
  if (camera.holds([...cell, 1n, 1n])) return;
  camera.centreOn(cell);
  moved();
}

function putCursor(cell) {
  marks.cursor = cell;
  keepInView(cell);
  pointAt(cell);
  showPlace();
  paint();
}

export function hideCursor() {
  marks.cursor = anchor = null;
  pointAt(null);
  paint();
}

// A move is one cell, or from afar a few pixels.
export function arrow(direction, withShift) {
  const far = camera.zoom < 0 ? 4n << BigInt(Math.ceil(-camera.zoom)) : 1n;
  const change = direction.map((sign) => BigInt(sign) * far * (withShift && marks.floating ? 10n : 1n));
  if (marks.floating) {
    floatTo(plus(marks.floating.box, change));
    return keepInView(middleOf(marks.floating.box));
  }
  if (state.kind !== "life" || !(marks.cursor || withShift)) return pan(...direction.map((sign) => -sign * PAN_PIXELS));
  const from = marks.cursor ?? camera.blockAt(camera.middle);
  anchor = withShift ? ((marks.cursor && anchor) ?? from) : null;
  putCursor(plus(from, change));
  return anchor && select(spanning(anchor, marks.cursor));
}

export function enter() {
  if (marks.floating) return place();
  if (marks.cursor) return canDraw() ? endStroke(beginStroke(marks.cursor)) : explainZoom();
  showNotice("The arrows move the cursor, and with Shift select. Enter draws, and Esc hides it.");
  anchor = null;
  return putCursor(camera.blockAt(camera.middle));
}
