// Playing, stepping and going to a generation.

import { byId, set } from "./dom.js";
import { isFollowing, showChange } from "./navigation.js";
import { cells, refresh } from "./screen.js";
import { act, cancel, isBusy, onState, state } from "./session.js";
import { rate, stride } from "./speed.js";

let playing = null; // A token for the present run of play.

export const isPlaying = () => playing !== null;

export function pause() {
  playing = null;
  byId("play").textContent = "Play";
}

// Whatever takes long gives way.
export function stop() {
  if (playing || isBusy()) cancel();
  pause();
}

export async function update(name, message, options) {
  const reply = await act(name, message, options);
  await showChange();
  return reply;
}

export async function play() {
  const run = (playing = {});
  let due = performance.now();
  byId("play").textContent = "Pause";
  while (playing === run) {
    const [before, frame] = [state.time, cells.wanted];
    const reply = await act("step", { by: stride(), frame }, { isAutomatic: true });
    if (reply) cells.take(frame, reply);
    if (isFollowing()) await showChange();
    if (playing === run && (!reply || reply.state.time === before)) pause();
    due = Math.max(due + 1000 / rate(), performance.now() - 50);
    if (due > performance.now()) await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
  }
  refresh();
}

export const step = (direction) => (pause(), update("step", { by: direction * stride() }));
export const reset = () => (stop(), update("reset"));

// A refused entry stays, to be corrected.
export async function goToTime() {
  const field = byId("goto");
  const time = field.value;
  if (!time.trim()) return;
  stop();
  byId("canvas").focus();
  const reply = await update("go", { time });
  if (field.value !== time) return;
  if (reply) field.value = "";
  else if (!byId("error").hidden) field.focus();
}

onState((now) => {
  for (const id of ["back", "reset"]) set(byId(id), "ariaDisabled", String(now.time === now.first_time));
});
