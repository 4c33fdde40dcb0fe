// Every command, with its keys and the id of its button. The list of keys and the tooltips are made from this table.

import { dismiss } from "./alerts.js";
import { openCatalog } from "./catalog.js";
import { copy, cut, paste } from "./clipboard.js";
import { enter, hideCursor } from "./cursor.js";
import { openDialog } from "./dialogs.js";
import { clear, load, random, restartPolygons, travel } from "./documents.js";
import { byId } from "./dom.js";
import { openEdits } from "./edits.js";
import { examine, highlightCopies } from "./findings.js";
import {
  eraseFloating,
  lift,
  mustFinishMoveFirst,
  placeIfInSight,
  stopFloating,
  transformFloating,
} from "./floating.js";
import { unfold } from "./layout.js";
import { marks } from "./marks.js";
import { cellOfInterest, fitMore, goToCell, goToNearest, zoom } from "./navigation.js";
import { inTurn } from "./order.js";
import { openPlaces } from "./places.js";
import { goToTime, isPlaying, pause, play, reset, step, stepBack, stop } from "./playback.js";
import { openRecent } from "./recent.js";
import { changeRule, openRules, revertRule, underShownRule } from "./rules.js";
import { openSave } from "./saving.js";
import { paint } from "./screen.js";
import { eraseSelection, select, selectAll, transformSelection } from "./selection.js";
import { cancel, isBusy, status } from "./session.js";
import { exponent, setSpeed } from "./speed.js";
import { chooseTool, nextState, tool } from "./tools.js";

const LIFE = ["life"];

/** Return an action that waits for the editing commands before it, and that those after it wait for. */
function ordered(action) {
  return () => inTurn(action);
}

/**
 * Return an action that works on the whole pattern. It waits for the editing commands before it and for a rule that was
 * just typed. It may take long, so later commands do not wait for it.
 */
function afterEdits(action) {
  return async () => {
    await inTurn(() => null);
    await underShownRule(action);
  };
}

/** Return an action that runs the pattern. Lifted cells would not survive that, so they must be placed first. */
function running(action) {
  return afterEdits(async () => {
    if (!mustFinishMoveFirst("go to another generation")) {
      await action();
    }
  });
}

/** Go to the generation that is typed in its field. */
export const goToTypedTime = running(goToTime);

function playOrPause() {
  if (isPlaying()) {
    return stop();
  }
  // A second press may come before the first has begun to play.
  return running(() => (isPlaying() ? stop() : play()))();
}

/** Take away one kind of mark: floating cells, or else highlights, or else the selection, or else the cursor. */
async function unmarkOne() {
  if (marks.floating) {
    await stopFloating();
  } else if (marks.highlights.length > 0) {
    marks.highlights = [];
    paint();
  } else if (marks.selection) {
    select(null);
  } else {
    hideCursor();
  }
}

/** Stop any work, and give up a rule that was refused. If there was no work, take away one kind of mark. */
async function stopOrUnmark() {
  const wasWorking = isPlaying() || isBusy();
  pause();
  cancel();
  dismiss();
  revertRule();
  if (!wasWorking) {
    await inTurn(unmarkOne);
  }
}

async function resetUnlessMoving() {
  if (!mustFinishMoveFirst("go to another generation")) {
    await reset();
  }
}

function focusGeneration() {
  byId("goto").focus();
  byId("goto").select();
}

function transform(how) {
  return ordered(() => (marks.floating ? transformFloating(how) : transformSelection(how)));
}

function erase() {
  return marks.floating ? eraseFloating() : eraseSelection();
}

function deselect() {
  return marks.floating ? stopFloating() : select(null);
}

function beginAgain() {
  return status.kind === "polygon" ? restartPolygons(false) : clear();
}

/**
 * The commands, by the heading under which the list of keys shows them. Each may have these fields:
 * - `id`: that of its button.
 * - `keys`: its shortcuts, of which the first is shown.
 * - `words`: what it does.
 * - `action`: the function that does it. A row without one only describes keys that are handled elsewhere.
 * - `kinds`: the automata that have it, if not all do.
 */
export const COMMAND_GROUPS = {
  Running: [
    { id: "play", keys: ["Space"], words: "Play or pause", action: playOrPause },
    { id: "step", keys: ["N"], words: "Step", action: running(step) },
    { id: "back", keys: ["B"], words: "Step back", action: running(stepBack) },
    { id: "reset", keys: ["R"], words: "Reset to the start, or the last edit", action: ordered(resetUnlessMoving) },
    { id: "slower", keys: ["["], words: "Slower", action: () => setSpeed(exponent() - 1) },
    { id: "faster", keys: ["]"], words: "Faster", action: () => setSpeed(exponent() + 1) },
    { keys: ["G"], words: "Go to a generation", action: focusGeneration },
    { id: "cancel", keys: ["Escape"], words: "Stop, cancel or deselect", action: stopOrUnmark },
  ],
  Looking: [
    { keys: ["Arrows"], words: "Pan, or move the cursor or a paste" },
    { id: "closer", keys: ["+", "="], words: "Zoom in", action: () => zoom(1) },
    { id: "further", keys: ["-"], words: "Zoom out", action: () => zoom(-1) },
    { id: "fit", keys: ["F"], words: "Show the pattern; again for every cell", action: fitMore },
    { keys: ["Z"], words: "Zoom to the nearest live cell, or the ant", action: () => goToNearest(cellOfInterest()) },
    { keys: ["0", "Home"], words: "Jump to the origin", action: () => goToCell([0n, 0n]) },
    { id: "jump", keys: ["J"], words: "Jump to a place", action: openPlaces },
    { id: "examine", keys: ["A"], words: "Prove what the pattern is", action: afterEdits(examine), kinds: LIFE },
    {
      id: "copies",
      keys: ["E"],
      words: "Highlight every copy of the selection",
      action: afterEdits(highlightCopies),
      kinds: LIFE,
    },
    { id: "panel-switch", keys: ["P"], words: "Show or fold the panel", action: () => unfold("panel") },
    { id: "menu-switch", words: "Show or fold the menu", action: () => unfold("menu") },
    { id: "help", keys: ["?"], words: "Show the keys", action: () => openDialog("keys") },
  ],
  Editing: [
    {
      keys: ["D"],
      words: "Switch between drawing and panning",
      action: () => chooseTool(tool() === "pen" ? "hand" : "pen"),
      kinds: LIFE,
    },
    { id: "pen", words: "Drag to draw (D)", action: () => chooseTool("pen"), kinds: LIFE },
    {
      id: "hand",
      words: "Drag to pan (D), as Shift or the right button always does",
      action: () => chooseTool("hand"),
      kinds: LIFE,
    },
    {
      id: "select",
      keys: ["S"],
      words: "Drag to select, or to move the selection",
      action: () => chooseTool("select"),
      kinds: LIFE,
    },
    { keys: ["Enter"], words: "Show the cursor; draw at it; place a paste", action: ordered(enter), kinds: LIFE },
    { keys: ["Shift+Arrows"], words: "Select from the cursor" },
    { keys: ["Ctrl+A"], words: "Select all", action: ordered(selectAll), kinds: LIFE },
    { keys: [","], words: "Draw the state before", action: () => nextState(-1), kinds: LIFE },
    { keys: ["."], words: "Draw the next state", action: () => nextState(1), kinds: LIFE },
    {
      id: "undo",
      keys: ["Ctrl+Z"],
      words: "Undo an edit or a run",
      action: ordered(() => travel("undo")),
      kinds: LIFE,
    },
    { id: "redo", keys: ["Ctrl+Y", "Ctrl+Shift+Z"], words: "Redo", action: ordered(() => travel("redo")), kinds: LIFE },
    { id: "list-edits", keys: ["L"], words: "List every edit ever made", action: ordered(openEdits), kinds: LIFE },
    { id: "cut", keys: ["Ctrl+X"], words: "Cut", action: cut, kinds: LIFE },
    { id: "copy", keys: ["Ctrl+C"], words: "Copy as RLE", action: copy, kinds: LIFE },
    { id: "paste", keys: ["Ctrl+V"], words: "Paste", action: paste },
    { id: "erase", keys: ["Delete", "Backspace"], words: "Erase the selection", action: ordered(erase), kinds: LIFE },
    { id: "move", keys: ["M"], words: "Move the selection", action: ordered(lift), kinds: LIFE },
    { id: "turn", keys: ["T"], words: "Turn clockwise", action: transform("clockwise"), kinds: LIFE },
    { keys: ["Shift+T"], words: "Turn anticlockwise", action: transform("anticlockwise"), kinds: LIFE },
    { id: "flip-x", keys: ["X"], words: "Flip left and right", action: transform("flip_x"), kinds: LIFE },
    { id: "flip-y", keys: ["Y"], words: "Flip top and bottom", action: transform("flip_y"), kinds: LIFE },
    {
      id: "random",
      keys: ["Shift+R"],
      words: "Fill the selection at random, or begin a soup",
      action: ordered(() => underShownRule(random)),
      kinds: ["life", "polygon"],
    },
    { id: "standard", words: "Begin from the standard start (Shift+N)", action: beginAgain, kinds: ["polygon"] },
    { id: "stamp", keys: ["Shift+C"], words: "Stamp from the catalog", action: () => openCatalog(true), kinds: LIFE },
    { id: "put", words: "Place it here (Enter)", action: ordered(placeIfInSight), kinds: LIFE },
    {
      id: "open-floating",
      words: "Open it by itself, under its own rule",
      action: ordered(() => load("open_floating")),
      kinds: LIFE,
    },
    { id: "unmark", words: "Cancel or deselect (Esc)", action: ordered(deselect), kinds: LIFE },
  ],
  "Patterns and rules": [
    { id: "browse", keys: ["C"], words: "Open from the catalog", action: () => openCatalog(false) },
    { id: "earlier", keys: ["O"], words: "Open a recent document", action: ordered(openRecent) },
    { id: "open", keys: ["Ctrl+O"], words: "Open a file; you can also drop one", action: () => byId("file").click() },
    { id: "save", keys: ["Ctrl+S"], words: "Save a file", action: afterEdits(openSave), kinds: LIFE },
    {
      id: "clear",
      keys: ["Shift+N"],
      words: "Begin an empty grid",
      action: ordered(beginAgain),
      kinds: ["life", "polygon"],
    },
    { id: "choose", keys: ["U"], words: "Choose a rule or a grid", action: openRules, kinds: LIFE },
    {
      id: "history",
      keys: ["H"],
      words: "Mark where cells have been, or drop the marks",
      action: ordered(() => underShownRule(() => changeRule("history"))),
      kinds: LIFE,
    },
  ],
};
