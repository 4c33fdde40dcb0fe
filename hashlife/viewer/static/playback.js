// Playing, stepping and going to a generation.

import { showNotice } from "./alerts.js";
import { byId, setAttribute } from "./dom.js";
import { isFollowing, showChange, showEarlierCells } from "./navigation.js";
import { number } from "./numbers.js";
import { cells, refresh } from "./screen.js";
import { act, cancel, isBusy, onStatus, status, whenIdleOrBusy } from "./session.js";
import { rate, stride } from "./speed.js";

/** After a slow step, playing makes up at most this much lost time, so that it does not rush. */
const MOST_LAG_MILLISECONDS = 50;

/** A token for the present spell of playing, or null. Each spell has its own, so an old one knows when to end. */
let playing = null;

/** Tell whether the automaton is playing. */
export function isPlaying() {
  return playing !== null;
}

/** Take no more steps after the one that is running. */
export function pause() {
  playing = null;
  byId("play").textContent = "Play";
}

/** Pause, and cancel whatever takes long. */
export function stop() {
  if (isPlaying() || isBusy()) {
    cancel();
  }
  pause();
}

/** Carry out an action and show the cells that it leaves. The result is its reply. */
export async function update(name, message, options) {
  const before = BigInt(status.time);
  const reply = await act(name, message, options);
  if (reply?.left_edit_at) {
    showNotice(`This is before your edit at generation ${number(reply.left_edit_at)}. Undo brings it back.`);
  }
  if (BigInt(status.time) < before) {
    await showEarlierCells();
  } else {
    await showChange();
  }
  return reply;
}

/** Take one step of playing, and show it. The result tells whether the automaton went on. */
async function playStep() {
  const before = status.time;
  const frame = cells.wanted;
  const reply = await act("step", { by: stride(), frame }, { isAutomatic: true, isPatient: true });
  if (!reply) {
    return false;
  }
  if (cells.isStillWanted(frame)) {
    cells.take(frame, reply);
  } else {
    await refresh(); // The camera moved during the step, so the frame that came with it is for the wrong place.
  }
  if (isFollowing()) {
    await showChange();
  }
  return reply.status.time !== before;
}

/** Take steps at the chosen speed until the user pauses, or until the automaton cannot go on. */
export async function play() {
  const spell = Symbol("playing");
  playing = spell;
  byId("play").textContent = "Pause";
  let due = performance.now();
  while (playing === spell) {
    const wentOn = await playStep();
    if (!wentOn && playing === spell) {
      pause();
    }
    due = Math.max(due + 1000 / rate(), performance.now() - MOST_LAG_MILLISECONDS);
    if (due > performance.now()) {
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    }
  }
  refresh();
}

/** Take one step forwards. */
export function step() {
  pause();
  return update("step", { by: stride() }, { isPatient: true });
}

/** Carry out an action that goes back, unless there is nowhere to go. */
async function goBack(name, message) {
  pause();
  await whenIdleOrBusy();
  const wasBusy = isBusy();
  stop();
  if (status.time !== status.first_time) {
    await update(name, message);
  } else if (!wasBusy) {
    showNotice(`It begins here, at ${number(status.time)}.`);
  }
}

/** Take one step backwards. */
export function stepBack() {
  return goBack("step", { by: -stride() });
}

/** Go back to the last edit, or to the beginning. */
export function reset() {
  return goBack("reset");
}

/** Go to the generation that is typed in its field. A refused entry stays there, to be corrected. */
export async function goToTime() {
  const field = byId("goto");
  const time = field.value;
  if (!time.trim()) {
    field.focus();
    return;
  }
  stop();
  byId("canvas").focus();
  const reply = await update("go", { time });
  if (field.value !== time) {
    return;
  }
  if (reply) {
    field.value = "";
  } else if (!byId("error").hidden) {
    field.focus();
  }
}

onStatus((now) => {
  const isAtBeginning = now.time === now.first_time;
  setAttribute(byId("back"), "aria-disabled", isAtBeginning);
  setAttribute(byId("reset"), "aria-disabled", isAtBeginning);
});
