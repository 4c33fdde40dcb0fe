// Every command, with its keys and the id of its button. The help sheet and the tooltips are made from this table.

import { dismiss, showNotice } from "./alerts.js";
import { openCatalog } from "./catalog.js";
import { copy, cut, paste } from "./clipboard.js";
import { enter, hideCursor } from "./cursor.js";
import { openDialog } from "./dialogs.js";
import { clear, load, random, travel } from "./documents.js";
import { byId } from "./dom.js";
import { examine, highlightCopies } from "./findings.js";
import { showMenu, showPanel } from "./layout.js";
import { cellOfInterest, fitMore, goToCell, goToNearest, zoom } from "./navigation.js";
import { number } from "./numbers.js";
import { openPlaces } from "./places.js";
import { isPlaying, pause, play, reset, step, stop } from "./playback.js";
import { openRecent } from "./recent.js";
import { changeRule, openRules, underShownRule } from "./rules.js";
import { openSave } from "./saving.js";
import { marks, paint } from "./screen.js";
import { erase, lift, place, select, selectAll, stopFloating, transform } from "./selection.js";
import { cancel, isBusy, state, whenIdle } from "./session.js";
import { exponent, setSpeed } from "./speed.js";
import { chooseTool, nextState, tool } from "./tools.js";

// It always stops the work. If there was none, it takes away one kind of mark.
function escape() {
  const wasWorking = isPlaying() || isBusy();
  pause();
  cancel();
  dismiss();
  if (wasWorking) return;
  if (marks.floating) stopFloating();
  else if (marks.highlights.length) (marks.highlights = []), paint();
  else if (marks.selection) select(null);
  else hideCursor();
}

async function backwards(action) {
  pause();
  if (!isBusy()) await whenIdle();
  return state.time === state.first_time && !isBusy()
    ? showNotice(`It begins here, at ${number(state.time)}.`)
    : action();
}

const ruled = (action) => () => underShownRule(action);
const focusOn = (id) => () => (byId(id).focus(), byId(id).select());
const LIFE = ["life"];

// [id, keys, words, action, the automata that have it if not all]
const TABLE = {
  Running: [
    ["play", ["Space"], "Play or pause", () => (isPlaying() ? stop() : underShownRule(play))],
    ["step", ["N"], "Step", ruled(() => step(1n))],
    ["back", ["B"], "Step back", ruled(() => backwards(() => step(-1n)))],
    ["reset", ["R"], "Reset to the start, or the last edit", () => backwards(reset)],
    [null, ["["], "Slower", () => setSpeed(exponent() - 1)],
    [null, ["]"], "Faster", () => setSpeed(exponent() + 1)],
    [null, ["G"], "Go to a generation", focusOn("goto")],
    ["cancel", ["Escape"], "Stop, cancel or deselect", escape],
  ],
  Looking: [
    [null, ["Arrows"], "Pan, or move the cursor or a paste"],
    ["closer", ["+", "="], "Zoom in", () => zoom(1)],
    ["further", ["-"], "Zoom out", () => zoom(-1)],
    ["fit", ["F"], "Show the pattern; again for every cell", fitMore],
    [null, ["Z"], "Zoom to the nearest live cell, or the ant", () => goToNearest(cellOfInterest())],
    [null, ["0", "Home"], "Go to the origin", () => goToCell([0n, 0n])],
    ["jump", ["J"], "Go to a place", openPlaces],
    ["examine", ["A"], "Prove the lifespan, class and census", ruled(examine), LIFE],
    ["copies", ["E"], "Highlight every copy of the selection", ruled(highlightCopies), LIFE],
    ["panel-switch", ["P"], "Show or fold the panel", () => showPanel()],
    ["menu-switch", [], "Show or fold the menu", () => showMenu()],
    ["help", ["?"], "Show the keys", () => openDialog("keys")],
  ],
  Editing: [
    [null, ["D"], "Switch between drawing and panning", () => chooseTool(tool() === "pen" ? "hand" : "pen"), LIFE],
    ["pen", [], "Drag to draw (D)", () => chooseTool("pen"), LIFE],
    ["hand", [], "Drag to pan (D), as Shift or the right button always does", () => chooseTool("hand"), LIFE],
    ["select", ["S"], "Drag to select, or to move the selection", () => chooseTool("select"), LIFE],
    [null, ["Enter"], "Show the cursor; draw at it; place a paste", enter, LIFE],
    [null, ["Shift+Arrows"], "Select from the cursor"],
    [null, ["Ctrl+A"], "Select all", selectAll, LIFE],
    [null, [","], "Draw the state before", () => nextState(-1), LIFE],
    [null, ["."], "Draw the next state", () => nextState(1), LIFE],
    ["undo", ["Ctrl+Z"], "Undo an edit or a run", () => travel("undo"), LIFE],
    ["redo", ["Ctrl+Y", "Ctrl+Shift+Z"], "Redo", () => travel("redo"), LIFE],
    ["cut", ["Ctrl+X"], "Cut", cut, LIFE],
    ["copy", ["Ctrl+C"], "Copy as RLE", copy, LIFE],
    ["paste", ["Ctrl+V"], "Paste", paste],
    ["erase", ["Delete", "Backspace"], "Erase the selection", erase, LIFE],
    ["move", ["M"], "Move the selection", lift, LIFE],
    ["turn", ["T"], "Turn clockwise", () => transform("clockwise"), LIFE],
    [null, ["Shift+T"], "Turn anticlockwise", () => transform("anticlockwise"), LIFE],
    ["flip-x", ["X"], "Flip left and right", () => transform("flip_x"), LIFE],
    ["flip-y", ["Y"], "Flip top and bottom", () => transform("flip_y"), LIFE],
    ["random", ["Shift+R"], "Fill the selection at random, or begin a soup", ruled(random), ["life", "polygon"]],
    ["stamp", ["Shift+C"], "Stamp from the catalog", () => openCatalog(true), LIFE],
    ["put", [], "Place it here (Enter)", place, LIFE],
    ["open-floating", [], "Open it by itself, under its own rule", () => load("open_floating"), LIFE],
    ["unmark", [], "Cancel or deselect (Esc)", () => (marks.floating ? stopFloating() : select(null)), LIFE],
  ],
  "Patterns and rules": [
    ["browse", ["C"], "Open from the catalog", () => openCatalog(false)],
    ["earlier", ["O"], "Open a recent document", openRecent],
    ["open", ["Ctrl+O"], "Open a file; you can also drop one", () => byId("file").click()],
    ["save", ["Ctrl+S"], "Save a file", ruled(openSave), LIFE],
    ["clear", ["Shift+N"], "Begin an empty grid", clear, LIFE],
    ["choose", ["U"], "Choose a rule or a grid", openRules, LIFE],
    ["history", ["H"], "Mark where cells have been, or drop the marks", ruled(() => changeRule("history")), LIFE],
  ],
};

export const commands = Object.entries(TABLE).flatMap(([group, rows]) =>
  rows.map(([id, keys, words, action, kinds]) => ({ group, id, keys, words, action, kinds })),
);
