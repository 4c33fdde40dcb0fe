// Changing what the tab shows: another pattern, an earlier version or another automaton.

import { byId } from "./dom.js";
import { adoptViews, fit, restoreView } from "./navigation.js";
import { isPlaying, stop, update } from "./playback.js";
import { marks, refresh } from "./screen.js";
import { middleOfView, select, stopFloating } from "./selection.js";
import { act, isBusy, state } from "./session.js";
import { drawnState } from "./tools.js";

const unmark = () => (stopFloating(), select(null));

// An edit leaves it be, since the grid would then move under the pen.
export const withdrawOffer = () => (byId("offer").hidden = true);

export async function switchTo(kind) {
  stop();
  await act("switch", { kind });
  byId("kind").value = state.kind;
  await restoreView();
}

export async function load(name, message) {
  withdrawOffer();
  if (state.kind !== "life") await switchTo("life");
  stop();
  if (!(await act(name, message))) return false;
  unmark();
  await fit();
  return true;
}

export async function resume(document) {
  withdrawOffer();
  stop();
  const reply = await act("resume", { document });
  if (!reply) return;
  unmark();
  adoptViews(reply.views);
  await switchTo(reply.kind);
}

export async function random() {
  if (state.kind === "polygon") return (stop(), await act("restart"), fit());
  return update(marks.selection ? "fill" : "soup", { box: marks.selection ?? middleOfView(), state: drawnState() });
}

export const clear = () => (stop(), unmark(), update("clear"));

// While cells float or a long step runs, that is what is undone.
export async function travel(direction) {
  const isOnlyCancelled = marks.floating || (isBusy() && !isPlaying());
  const identity = () => String([state.name, state.grid]);
  const before = identity();
  stop();
  stopFloating();
  if (isOnlyCancelled || !(await act(direction))) return;
  await (identity() === before ? refresh() : fit({ onlyIfLost: true }));
}
