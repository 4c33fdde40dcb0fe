// Strokes of the pen. They are shown at once, and sent to the server when they end.

import { showNotice } from "./alerts.js";
import { areSame } from "./boxes.js";
import { camera } from "./camera.js";
import { marks } from "./marks.js";
import { update } from "./playback.js";
import { cells, paint } from "./screen.js";
import { status } from "./session.js";
import { drawnState } from "./tools.js";

/** With fewer than two pixels to a cell, nobody can tell which cell they are drawing. */
const LEAST_ZOOM = 1;

/** Tell whether the cells are large enough to be drawn. */
export function canDraw() {
  return camera.zoom >= LEAST_ZOOM;
}

/** Say why nothing was drawn. */
export function explainZoom() {
  showNotice("The cells are too small to draw. Zoom in, or double-click (Z) to go to the nearest live ones.");
}

/** Begin a stroke, and return it. One that begins on a cell of the chosen state erases. */
export function beginStroke(cell) {
  const state = drawnState();
  const shade = status.shades[state];
  const isErasing = cells.shadeAt(cell) === shade;
  const stroke = { cells: [cell], state, shade: isErasing ? 0 : shade };
  marks.strokes.add(stroke);
  paint();
  return stroke;
}

/** Add the cells between two pixels to a stroke. The line is walked half a cell at a time, so it has no gaps. */
export function extendStroke(stroke, [fromX, fromY], [toX, toY]) {
  const halfCell = 2 ** camera.zoom / 2;
  const steps = Math.max(Math.ceil(Math.hypot(toX - fromX, toY - fromY) / halfCell), 1);
  for (let done = 1; done <= steps; done++) {
    const share = done / steps;
    const cell = camera.blockAt([fromX + (toX - fromX) * share, fromY + (toY - fromY) * share]);
    if (!areSame(cell, stroke.cells.at(-1))) {
      stroke.cells.push(cell);
    }
  }
  paint();
}

/** Stop showing a stroke. */
export function dropStroke(stroke) {
  marks.strokes.delete(stroke);
  paint();
}

/** Make a stroke part of the pattern. It is shown until a frame that has it arrives. */
export async function endStroke(stroke) {
  await update("draw", { cells: stroke.cells, state: stroke.state });
  dropStroke(stroke);
}
