// The selection, and cells that float above the pattern until they are placed.

import { bigs, middleOf, minus } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, setText } from "./dom.js";
import { cellOfInterest } from "./navigation.js";
import { number } from "./numbers.js";
import { stop, update } from "./playback.js";
import { floatingCells, marks, paint, refresh } from "./screen.js";
import { act, onState, state } from "./session.js";

let lastCommand = Promise.resolve();

function showMarks() {
  const box = marks.floating?.box ?? marks.selection;
  document.body.dataset.marked = marks.floating ? "floating" : box ? "selection" : "nothing";
  byId("open-floating").hidden = Boolean(marks.floating?.source);
  setText(byId("size"), box ? `${number(box[2], 9)} × ${number(box[3], 9)}` : "");
  paint();
}

export function select(box) {
  marks.selection = box;
  showMarks();
}

// Each such command waits for the one before, whose box it needs, however fast the keys come.
export const inTurn =
  (command) =>
  (...values) => {
    const result = lastCommand.then(() => command(...values));
    lastCommand = result.catch(() => null);
    return result;
  };

async function selectWhole() {
  const reply = await act("box", { whole: true });
  if (reply) select(bigs(reply.box));
  return marks.selection;
}

export const selectAll = inTurn(selectWhole);
export const selectionOrAll = () => marks.selection ?? selectWhole();

export function floatTo(corner) {
  floatingCells.origin = corner.slice(0, 2);
  marks.floating.box = [...floatingCells.origin, ...marks.floating.box.slice(2)];
  floatingCells.refresh();
  showMarks();
}

export function floatAround(cell) {
  floatTo(minus(cell, middleOf([0n, 0n, ...marks.floating.box.slice(2)])));
}

export function startFloating(box) {
  floatingCells.frame = null;
  marks.floating = { box, source: null };
  floatAround(cellOfInterest());
}

export function stopFloating() {
  marks.floating = null;
  showMarks();
}

export const lift = inTurn(async () => {
  const box = marks.selection;
  stop();
  if (!box || !(await act("lift", { box }))) return;
  floatingCells.frame = null;
  marks.floating = { box, source: box };
  floatTo(box);
});

export const place = inTurn(async () => {
  const { floating } = marks;
  if (!floating) return;
  const isUnmoved = !floating.isTurned && String(floating.box) === String(floating.source);
  const { box } = floating;
  floating.isPlaced = true; // So that it no longer follows the mouse.
  floating.isPlaced = isUnmoved || Boolean(await update("place", { at: box.slice(0, 2) }));
  if (!floating.isPlaced || marks.floating !== floating) return;
  marks.selection = box;
  stopFloating();
});

async function turnFloating(how) {
  const reply = await act("transform_floating", { how });
  if (!reply || !marks.floating) return;
  const [[x, y], [dx, dy, ...size]] = [marks.floating.box, bigs(reply.box)];
  Object.assign(marks.floating, { box: [x, y, ...size], isTurned: true });
  floatingCells.frame = null;
  floatTo([x + dx, y + dy]);
}

async function turnSelection(how) {
  stop();
  const box = await selectionOrAll();
  const reply = box && (await act("transform", { box, how }));
  if (reply) select(bigs(reply.box));
  refresh();
}

export const transform = inTurn((how) => (marks.floating ? turnFloating : turnSelection)(how));
export const erase = inTurn(() => !marks.floating && marks.selection && update("erase", { box: marks.selection }));

// Most of what is on the screen.
export const middleOfView = () => camera.boxOf(...[0.2, 0.8].map((share) => camera.size.map((side) => side * share)));

onState((now, before) => {
  const isOutdated = marks.floating?.source && (now.time !== before.time || now.start !== before.start);
  if (state.kind !== before?.kind) Object.assign(marks, { selection: null, floating: null, cursor: null });
  if (isOutdated && marks.floating && !marks.floating.isPlaced) marks.floating = null;
  if (isOutdated || state.kind !== before?.kind) showMarks();
});
