// Moving the camera, and remembering its place and the speed for each automaton.

import { bigs } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, setText } from "./dom.js";
import { coordinate, number } from "./numbers.js";
import { canvas, marks, measure, paint, refresh } from "./screen.js";
import { act, onState, send, state } from "./session.js";
import { exponent, setSpeed } from "./speed.js";

const FIRST_SPEEDS = { life: 0, ant: 3, worm: 0, polygon: -2 };
const CLOSE_ZOOM = 3;
const REPORT_MILLISECONDS = 400;

const views = {};
let viewKind = null; // The automaton that the camera and the speed are now set for.
let fitted = null; // { box, isWhole }, until the camera is moved.
let reporting = null;
export let pointer = null; // Its pixel, while it is over the canvas.

export function currentViews() {
  if (viewKind) views[viewKind] = { centre: camera.centre, zoom: camera.zoom, speed: exponent() };
  return views;
}

function reportViews() {
  reporting ??= setTimeout(() => {
    reporting = null;
    send("look", { views: currentViews() }).catch(() => null);
  }, REPORT_MILLISECONDS);
}

export const cellOfInterest = () => marks.cursor ?? camera.blockAt(pointer ?? camera.middle);

export function showPlace(pixel = pointer) {
  pointer = pixel;
  const power = Math.abs(camera.zoom);
  const ratio = number(power < 20 ? Math.round(2 ** power) : 1n << BigInt(Math.round(power)), 6);
  const [x, y] = cellOfInterest().map(coordinate);
  setText(byId("scale"), camera.zoom < 0 ? `1:${ratio}` : `${ratio}:1`);
  setText(byId("place"), state.kind === "worm" ? "" : `x ${x}  y ${y}`);
}

function shown() {
  paint();
  showPlace();
  reportViews();
  return refresh();
}

export function moved() {
  fitted = null;
  return shown();
}

export const pan = (dx, dy) => (camera.pan([dx, dy]), moved());
export const zoom = (change) => (camera.zoomBy(change), moved());

export function goToCell(cell) {
  camera.centreOn(cell);
  camera.zoom = Math.max(camera.zoom, CLOSE_ZOOM);
  marks.cursor &&= cell;
  return moved();
}

export async function goToNearest(cell) {
  const reply = await act("nearest", { cell });
  if (reply) await goToCell(bigs(reply.cell));
}

export async function fit({ isWhole = false, onlyIfLost = false } = {}) {
  const reply = await act("box", { whole: isWhole }, { isAutomatic: true });
  if (!reply) return refresh();
  fitted = { box: bigs(reply.box), isWhole, time: state.time };
  if (!(onlyIfLost && camera.holds(fitted.box))) camera.show(fitted.box);
  return shown();
}

export const fitMore = () => fit({ isWhole: fitted?.isWhole === false && fitted.time === state.time });

// The ant, the worm and the polygons are kept in view until the camera is moved.
export const isFollowing = () => fitted !== null && state.kind !== "life";
export const showChange = () => (isFollowing() ? fit({ onlyIfLost: true }) : refresh());

export function adoptViews(stored) {
  viewKind = null;
  for (const kind of Object.keys(FIRST_SPEEDS)) views[kind] = stored[kind];
}

export function restoreView() {
  const view = currentViews()[state.kind];
  viewKind = state.kind;
  setSpeed(view?.speed ?? FIRST_SPEEDS[state.kind]);
  if (!view) return fit();
  Object.assign(camera, { centre: bigs(view.centre), zoom: view.zoom });
  camera.zoomBy(0);
  return moved();
}

measure();
new ResizeObserver(() => {
  measure();
  if (fitted && (fitted.time === state.time || state.kind !== "life")) camera.show(fitted.box);
  if (viewKind) shown();
}).observe(canvas);
byId("speed").addEventListener("input", reportViews);
onState((now, before) => {
  if (now.start !== before?.start && now.kind === "life") fitted = null;
});
