// Changing what the tab shows: another pattern, an earlier version or another automaton.

import { dismiss } from "./alerts.js";
import { areSame } from "./boxes.js";
import { camera } from "./camera.js";
import { byId } from "./dom.js";
import { mustPlaceFirst, stopFloating } from "./floating.js";
import { marks } from "./marks.js";
import { adoptViews, fit, restoreView, showEarlierCells } from "./navigation.js";
import { isPlaying, stop } from "./playback.js";
import { edit, select, takeSelection } from "./selection.js";
import { act, isBusy, status, whenIdleOrBusy } from "./session.js";
import { drawnState } from "./tools.js";

/** A new soup leaves this share of the canvas free on each side, so that it can be seen to spread. */
const SOUP_MARGIN = 0.2;

/** Forget the selection and any floating cells, which belong to the pattern that is gone. */
export function unmark() {
  marks.floating = null;
  select(null);
}

/** Stop offering the newest document. An edit leaves the offer be, since the grid would then move under the pen. */
export function withdrawOffer() {
  byId("offer").hidden = true;
}

/** Show another automaton, as it was left. */
export async function switchTo(kind) {
  stop();
  await act("switch", { kind });
  byId("kind").value = status.kind;
  await restoreView();
}

/** Carry out an action that begins a new document, and show all of its pattern. */
export async function load(name, message) {
  withdrawOffer();
  if (status.kind !== "life") {
    await switchTo("life");
  }
  stop();
  if (await act(name, message)) {
    unmark();
    await fit();
  }
}

/** Show a stored document, as it was left. */
export async function resume(name) {
  withdrawOffer();
  stop();
  const reply = await act("resume", { document: name });
  if (reply) {
    unmark();
    adoptViews(reply.views);
    await switchTo(reply.kind);
  }
}

/** Begin the polygon game again, from a random start or from the standard one. */
export async function restartPolygons(isRandom) {
  stop();
  await act("restart", { is_random: isRandom });
  await fit();
}

/** Begin a new document with random cells over most of the canvas. */
async function beginSoup() {
  const from = camera.size.map((side) => side * SOUP_MARGIN);
  const to = camera.size.map((side) => side * (1 - SOUP_MARGIN));
  if (isBusy()) {
    stop();
  }
  await act("soup", { view: camera.boxOf(from, to), state: drawnState() });
  await showEarlierCells();
}

/** Fill the selection at random or, without one, begin a soup. */
export async function random() {
  if (status.kind === "polygon") {
    await restartPolygons(true);
  } else if (mustPlaceFirst("fill at random")) {
    return;
  } else if (marks.selection) {
    await edit("fill", { state: drawnState() });
  } else {
    await beginSoup();
  }
}

/** Begin a new document with an empty grid. */
export async function clear() {
  stop();
  if (await act("clear")) {
    unmark();
    await showEarlierCells();
  }
}

/** Carry out an action that shows another version of the pattern, with the selection that went with it. */
export async function showVersion(name, message) {
  const before = status;
  const reply = await act(name, message);
  takeSelection(reply);
  if (status.name !== before.name || !areSame(status.grid, before.grid)) {
    await fit({ onlyIfOutside: true });
  }
  await showEarlierCells();
}

/** Undo or redo. While cells float or a long step runs, only that is taken back. */
export async function travel(direction) {
  const wasPlaying = isPlaying();
  if (!wasPlaying) {
    await whenIdleOrBusy();
  }
  const isOnlyCancelled = marks.floating !== null || (isBusy() && !wasPlaying);
  stop();
  dismiss();
  await stopFloating();
  if (!isOnlyCancelled) {
    await showVersion(direction);
  }
}

byId("kind").addEventListener("change", (event) => switchTo(event.target.value));
