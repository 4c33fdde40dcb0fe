// Names what is pointed at: an object or, under a rule of many states, the state of a cell.

import { bigs, holds } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, setText } from "./dom.js";
import { marks } from "./marks.js";
import { isPlaying } from "./playback.js";
import { cells, paint } from "./screen.js";
import { ask, onStatus, status, whenIdle } from "./session.js";
import { labelOf } from "./tools.js";

/** A pointer that rests this long is pointing, and not just passing by. */
const REST_MILLISECONDS = 200;
/** From further than 1:4, a pointer covers too many objects to mean one of them. */
const LEAST_ZOOM = -2;
/** An object this near to the pointer counts as pointed at. */
const REACH_PIXELS = 4;

/** The timer of the latest question. A reply to any other is out of date. */
let waiting = null;

function describe({ name, apgcode, period, moves }) {
  if (!apgcode) {
    return "not known to repeat";
  }
  if (period === 1) {
    return `${name ?? apgcode}: still life`;
  }
  return `${name ?? apgcode}: ${moves ? "spaceship" : "oscillator"}, period ${period}`;
}

/** Outline and name an object, or for null nothing. */
function showObject(found) {
  if (found || marks.pointed) {
    marks.pointed = found && bigs(found.box);
    setText(byId("object"), found ? describe(found) : "");
    paint();
  }
}

/** Name a cell's state, if the rule has many and the cell's colour tells which it is. */
function showState(cell) {
  let label = "";
  if (cell && status.kind === "life" && status.shades.length > 2) {
    const shade = cells.shadeAt(cell);
    const state = status.shades.indexOf(shade);
    if (state > 0 && state === status.shades.lastIndexOf(shade)) {
      label = labelOf(state);
    }
  }
  setText(byId("cell-state"), label);
}

async function askAbout(cell, timer) {
  await whenIdle();
  const statusWhenAsked = status;
  const reach = Math.floor(REACH_PIXELS / 2 ** camera.zoom);
  const found = await ask("object", { cell, reach }).catch(() => null);
  if (waiting === timer && status === statusWhenAsked) {
    showObject(found);
  }
}

/** Name what is at a cell, once the pointer has rested there. For null, name nothing. */
export function pointAt(cell) {
  clearTimeout(waiting);
  waiting = null;
  showState(cell);
  if (!cell || !marks.pointed || !holds(marks.pointed, cell)) {
    showObject(null);
  }
  if (cell && status.kind === "life" && !status.is_empty && !isPlaying() && camera.zoom >= LEAST_ZOOM) {
    const timer = setTimeout(() => askAbout(cell, timer), REST_MILLISECONDS);
    waiting = timer;
  }
}

onStatus(() => {
  showObject(null);
  showState(null);
});
