// Strokes of the pen. They are shown at once, and sent when they end.

import { showNotice } from "./alerts.js";
import { camera } from "./camera.js";
import { update } from "./playback.js";
import { cells, marks, paint } from "./screen.js";
import { state } from "./session.js";
import { drawnState } from "./tools.js";

const LEAST_ZOOM = 1;

export const canDraw = () => camera.zoom >= LEAST_ZOOM;
export const explainZoom = () =>
  showNotice("The cells are too small to draw. Zoom in, or double-click (Z) to go to the nearest live ones.");

export function beginStroke(cell) {
  const shade = state.shades[drawnState()];
  marks.stroke = { cells: [cell], shade: cells.shadeAt(cell) === shade ? 0 : shade };
  paint();
  return marks.stroke;
}

export function extendStroke(stroke, from, to) {
  const parts = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / 2 ** (camera.zoom - 1)) || 1;
  for (let k = 1; k <= parts; k++) {
    const cell = camera.blockAt(from.map((value, axis) => value + ((to[axis] - value) * k) / parts));
    if (String(cell) !== String(stroke.cells.at(-1))) stroke.cells.push(cell);
  }
  paint();
}

export async function endStroke(stroke, isKept = true) {
  if (isKept) await update("draw", { cells: stroke.cells, state: drawnState() });
  if (marks.stroke === stroke) marks.stroke = null;
  paint();
}
