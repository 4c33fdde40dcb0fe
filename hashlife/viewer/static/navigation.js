// Moving the camera, and remembering its place and the speed for each automaton.
// Nothing here is an action, so all of it works during a long step.

import { showError } from "./alerts.js";
import { bigs, boxOfCell } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, setText } from "./dom.js";
import { marks } from "./marks.js";
import { coordinate, number } from "./numbers.js";
import { canvas, measure, paint, refresh } from "./screen.js";
import { ask, onStatus, status, whenIdleOrBusy } from "./session.js";
import { exponent, setSpeed } from "./speed.js";
import { throttled } from "./throttle.js";

/** At these speeds a newcomer can see what each automaton does. */
const FIRST_SPEEDS = { life: 0, ant: 3, worm: 0, polygon: -2 };
/** Going to a cell zooms in to at least 8 pixels to a cell, where single cells are plain to see. */
const CLOSE_ZOOM = 3;
/** The server hears of the camera at most this often, so that dragging does not flood it. */
const REPORT_MILLISECONDS = 400;
/** A scale of up to 2 to this power is rounded to a whole number, and a larger one to a power of two. */
const LARGEST_PLAIN_SCALE = 20;
/** A pattern counts as lost if it is a speck of under this many pixels, seen from beyond 1:4. */
const SPECK_PIXELS = 3;
const CLOSEST_SPECK_ZOOM = -2;
/** It also counts as lost if it is this many pixels away. The user may well be watching a nearer place on purpose. */
const FAR_PIXELS = 10_000;

/** The centre, zoom and speed of each automaton. */
const views = {};
/** The automaton that the camera and the speed are now set for, or null while the page is starting. */
let viewKind = null;
/** The `box`, `isWhole` and `time` of the last fit, until the camera is moved. */
let fitted = null;
/** The pointer's pixel, while it is over the canvas. */
let pointer = null;

/** Return the view of each automaton, with that of the one on show brought up to date. */
export function currentViews() {
  if (viewKind) {
    views[viewKind] = { centre: camera.centre, zoom: camera.zoom, speed: exponent() };
  }
  return views;
}

/** Soon tell the server the views, which it stores with the document. */
const reportViews = throttled(() => ask("look", { views: currentViews() }).catch(showError), REPORT_MILLISECONDS);

/** Return the keyboard's cell if it can be seen, or else null. */
export function visibleCursor() {
  return marks.cursor && camera.holds(boxOfCell(marks.cursor)) ? marks.cursor : null;
}

/** Return the cell that the user has in mind: that of the cursor, of the pointer, or in the middle of the canvas. */
export function cellOfInterest() {
  return visibleCursor() ?? camera.blockAt(pointer ?? camera.middle);
}

/** Write the scale and the cell of interest into the status line. A pixel says where the pointer now is. */
export function showPlace(pixel = pointer) {
  pointer = pixel;
  const power = Math.abs(camera.zoom);
  const factor = power < LARGEST_PLAIN_SCALE ? Math.round(2 ** power) : 1n << BigInt(Math.round(power));
  const ratio = number(factor, 6);
  setText(byId("scale"), camera.zoom < 0 ? `1:${ratio}` : `${ratio}:1`);
  const [x, y] = cellOfInterest().map(coordinate);
  setText(byId("place"), status.kind === "worm" ? "" : `x ${x}  y ${y}`);
}

/** Show the camera's new view: at once from the last frame, and then from a new one. */
function showView() {
  paint();
  showPlace();
  reportViews();
  return refresh();
}

/** Show the view after the user has moved the camera. */
export function moved() {
  fitted = null;
  return showView();
}

/** Move the picture by some pixels. */
export function pan(pixels) {
  camera.pan(pixels);
  return moved();
}

/** Zoom in or out by a power of two, about a pixel or else about the middle. */
export function zoom(change, pixel) {
  camera.zoomBy(change, pixel);
  return moved();
}

/** Show a cell close up, in the middle of the canvas. The cursor comes along. */
export function goToCell(cell) {
  camera.centreOn(boxOfCell(cell));
  camera.zoom = Math.max(camera.zoom, CLOSE_ZOOM);
  if (marks.cursor) {
    marks.cursor = cell;
  }
  return moved();
}

/** Ask about the pattern as the user is about to see it: after any quick actions, but not after a long one. */
async function askAboutPattern(question, message) {
  await whenIdleOrBusy();
  return ask(question, message).catch(showError);
}

/** Go to the live cell nearest to a cell or, for null, to the far end of the pattern. */
export async function goToNearest(cell) {
  const reply = await askAboutPattern("nearest", { cell });
  if (reply) {
    await goToCell(bigs(reply.cell));
  }
}

/** Return the box that is worth showing or, if `isWhole`, the box of every cell. After an error, return null. */
export async function boxOfPattern(isWhole) {
  const reply = await askAboutPattern("box", { is_whole: isWhole });
  return reply && bigs(reply.box);
}

/** Show the pattern. With `onlyIfOutside`, a camera that already shows all of it stays where it is. */
export async function fit({ isWhole = false, onlyIfOutside = false } = {}) {
  const box = await boxOfPattern(isWhole);
  if (!box) {
    return;
  }
  fitted = { box, isWhole, time: status.time };
  if (!onlyIfOutside || !camera.holds(box)) {
    camera.show(box);
  }
  await showView();
}

/** Show the pattern or, if that was just done, every cell of it. */
export function fitMore() {
  const wasJustFitted = fitted !== null && !fitted.isWhole && fitted.time === status.time;
  return fit({ isWhole: wasJustFitted });
}

/** Tell whether the camera has nothing of a pattern's box to show. */
function isLost(box) {
  const { left, top, right, bottom } = camera.edgesOf(box);
  const isSpeck = camera.zoom < CLOSEST_SPECK_ZOOM && Math.max(right - left, bottom - top) < SPECK_PIXELS;
  const pixelsAway = Math.max(-right, -bottom, left - camera.size[0], top - camera.size[1]);
  return isSpeck || (pixelsAway > FAR_PIXELS && !status.is_empty);
}

/** Show the cells after they have gone back to an earlier version, and fit them if nothing could be seen otherwise. */
export async function showEarlierCells() {
  if (isFollowing()) {
    await showChange();
    return;
  }
  const [box] = await Promise.all([boxOfPattern(true), refresh()]);
  if (box && isLost(box)) {
    await fit();
  }
}

/** Tell whether the camera keeps the automaton in view. It does so for all but Life, until it is moved. */
export function isFollowing() {
  return fitted !== null && status.kind !== "life";
}

/** Show the cells after they have changed. */
export function showChange() {
  return isFollowing() ? fit({ onlyIfOutside: true }) : refresh();
}

/** Take over the views of a stored document. */
export function adoptViews(stored) {
  viewKind = null;
  for (const kind of Object.keys(FIRST_SPEEDS)) {
    views[kind] = stored[kind];
  }
}

/** Set the camera and the speed as they last were for the automaton on show. */
export function restoreView() {
  const view = currentViews()[status.kind];
  viewKind = status.kind;
  setSpeed(view?.speed ?? FIRST_SPEEDS[status.kind]);
  if (!view) {
    return fit();
  }
  camera.centre = bigs(view.centre);
  camera.zoom = view.zoom;
  return zoom(0); // This brings the stored zoom within the automaton's range.
}

/** Follow a change in the canvas's size. What was fitted stays fitted. */
function resized() {
  measure();
  if (fitted && (fitted.time === status.time || status.kind !== "life")) {
    camera.show(fitted.box);
  }
  if (viewKind) {
    showView();
  }
}

measure();
new ResizeObserver(resized).observe(canvas);
byId("speed").addEventListener("input", reportViews);
onStatus((now, before) => {
  if (now.kind === "life" && now.start !== before?.start) {
    fitted = null;
  }
});
