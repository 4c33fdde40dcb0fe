// The name of the object that is pointed at.

import { bigs, holds } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, setText } from "./dom.js";
import { isPlaying } from "./playback.js";
import { marks, paint } from "./screen.js";
import { ask, onState, state, whenIdle } from "./session.js";

const REST_MILLISECONDS = 200;
const LEAST_ZOOM = -2;
let waiting = null;

function describe({ name, apgcode, period, moves }) {
  if (!apgcode) return "not known to repeat";
  const kind = moves ? "spaceship" : period > 1 ? "oscillator" : "still life";
  return `${name ?? apgcode}: ${kind}${period > 1 ? `, period ${period}` : ""}`;
}

function show(found) {
  if (!found && !marks.pointed) return;
  marks.pointed = found && bigs(found.box);
  setText(byId("object"), found ? describe(found) : "");
  paint();
}

export function pointAt(cell) {
  clearTimeout(waiting);
  waiting = null;
  if (!(cell && marks.pointed && holds(marks.pointed, cell))) show(null);
  if (!cell || state?.kind !== "life" || state.is_empty || isPlaying() || camera.zoom < LEAST_ZOOM) return;
  const question = (waiting = setTimeout(async () => {
    await whenIdle();
    const [asked, reach] = [state, Math.floor(4 / 2 ** camera.zoom)];
    const found = await ask("object", { cell, reach }).catch(() => null);
    if (waiting === question && state === asked) show(found);
  }, REST_MILLISECONDS));
}

onState(() => show(null));
