// The selection, and the commands that act on it. Whoever calls a command here keeps the order, with `inTurn`.

import { bigs } from "./boxes.js";
import { byId, setText } from "./dom.js";
import { marks } from "./marks.js";
import { boxOfPattern } from "./navigation.js";
import { number } from "./numbers.js";
import { pause } from "./playback.js";
import { paint, refresh } from "./screen.js";
import { act, onStatus } from "./session.js";

/** Show the buttons and the size that go with what is selected or floating. */
export function showMarks() {
  let marked = "nothing";
  if (marks.floating) {
    marked = "floating";
  } else if (marks.selection) {
    marked = "selection";
  }
  document.body.dataset.marked = marked;
  byId("open-floating").hidden = Boolean(marks.floating?.source);
  const box = marks.floating?.box ?? marks.selection;
  setText(byId("size"), box ? `${number(box[2], 9)} × ${number(box[3], 9)}` : "");
  paint();
}

/** Select all that is in a box, or nothing for null. */
export function select(box) {
  marks.selection = box;
  marks.isPiece = false;
  showMarks();
}

/** Select what the server says an action has left selected, if its reply says so. */
export function takeSelection(reply) {
  if (reply && "selection" in reply) {
    marks.selection = reply.selection && bigs(reply.selection);
    marks.isPiece = reply.is_piece;
    showMarks();
  }
}

/** Carry out an edit, and show the cells and the selection that it leaves. The result is its reply. */
export async function edit(name, message, options) {
  const reply = await act(name, message, options);
  takeSelection(reply);
  await refresh();
  return reply;
}

/** Select the box of every cell. */
export async function selectAll() {
  const box = await boxOfPattern(true);
  if (box) {
    select(box);
  }
}

/** Turn or flip the selection, or the whole pattern if nothing is selected. */
export function transformSelection(how) {
  pause();
  return edit("transform", { how });
}

/** Erase the selection, if there is one. */
export async function eraseSelection() {
  if (marks.selection) {
    await edit("erase");
  }
}

onStatus((now, before) => {
  if (now.kind !== before?.kind) {
    marks.floating = null;
    marks.cursor = null;
    select(null);
  } else if (now.start !== before.start || now.time !== before.time) {
    marks.isPiece = false; // If it is still one, the action's reply will say so.
  }
});
