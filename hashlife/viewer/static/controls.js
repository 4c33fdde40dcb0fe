// Binds keys and buttons to the commands, and keeps the focus where the next key expects it.

import { showError } from "./alerts.js";
import { takePaste } from "./clipboard.js";
import { COMMAND_GROUPS, goToTypedTime } from "./commands.js";
import { arrow } from "./cursor.js";
import { isDialogOpen } from "./dialogs.js";
import { byId, element, onSubmit } from "./dom.js";
import { inTurn } from "./order.js";
import { revertName } from "./panel.js";
import { revertRule } from "./rules.js";
import { canvas } from "./screen.js";
import { status } from "./session.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** What the keys of our shortcuts type on an American keyboard, other than the letters and digits. */
const SIGNS_BY_CODE = { BracketLeft: "[", BracketRight: "]", Comma: ",", Period: ".", Minus: "-", Equal: "=" };

const commands = Object.values(COMMAND_GROUPS).flat();
const commandsByKey = new Map();
/** Whether the user last touched a pointer, and not the keyboard. */
let wasPointer = false;

/** Run a command, if the automaton on show has it. */
async function run({ action, kinds }) {
  if (!status || (kinds && !kinds.includes(status.kind))) {
    return;
  }
  try {
    await action();
  } catch (error) {
    showError(error);
  }
}

/** Return what a key types. In a script that is not Latin, return what the same key types on an American keyboard. */
function characterOf(event) {
  const isOtherScript = /^[^\p{ASCII}]+$/u.test(event.key) || event.key === "Process";
  if (!isOtherScript || event.getModifierState("AltGraph")) {
    return event.key;
  }
  return event.code.match(/^(?:Key|Digit)(.)$/)?.[1] ?? SIGNS_BY_CODE[event.code] ?? event.key;
}

/** Return a key press as the table of commands spells it, such as "Space", "[" or "Ctrl+Shift+Z". */
function keyOf(event) {
  const character = characterOf(event);
  let key = character === " " ? "Space" : character;
  if (/^[a-z]$/i.test(character)) {
    key = event.shiftKey ? `Shift+${character.toUpperCase()}` : character.toUpperCase();
  }
  // AltGr, which types [ and ] on many keyboards, may come as Ctrl and Alt together.
  const withCtrl = (event.ctrlKey || event.metaKey) && !event.altKey;
  return withCtrl ? `Ctrl+${key}` : key;
}

function isTyping(event) {
  return event.target.matches?.("input:not([type=range])");
}

/** Tell whether a key already means something to the browser, or to the control that has the focus. */
function isTaken(event, key) {
  if (event.altKey && /^\w/.test(key)) {
    return true; // Alt with a letter, a digit or a named key belongs to the browser.
  }
  if (isTyping(event)) {
    return !["Escape", "Ctrl+S", "Ctrl+O"].includes(key);
  }
  if (event.target.matches("select")) {
    return !key.startsWith("Ctrl+") && key !== "Escape";
  }
  if (event.target.matches("[type=range]")) {
    return key in ARROWS || key === "Home" || key === "Enter";
  }
  if (event.target.matches("button, summary")) {
    return key === "Space" || key === "Enter";
  }
  return key === "Ctrl+C" && String(getSelection()) !== "";
}

/** Leave a field without applying what was typed into it. */
function abandonField(field) {
  if (field.id === "name") {
    revertName();
  }
  revertRule(); // This comes first, since a field that loses the focus would apply its text.
  canvas.focus();
}

function onKeyDown(event) {
  wasPointer = false;
  const key = keyOf(event);
  if (!status || isDialogOpen() || isTaken(event, key)) {
    return;
  }
  if (key === "Escape" && event.target.matches("input, select")) {
    abandonField(event.target);
  }
  if (key in ARROWS) {
    event.preventDefault();
    canvas.focus();
    inTurn(() => arrow(ARROWS[key], event.shiftKey));
  } else if (commandsByKey.has(key)) {
    event.preventDefault();
    run(commandsByKey.get(key));
  }
}

function onPaste(event) {
  if (status && !isDialogOpen() && !isTyping(event)) {
    takePaste(event.clipboardData);
  }
}

/** Hand the focus back to the grid after a button is clicked, or else Space would press that button again. */
function onClick(event) {
  const isByPointer = event.detail > 0;
  if (isByPointer && !isDialogOpen() && event.target.closest("button, summary")) {
    canvas.focus();
  }
}

/** Do the same after a menu or the slider is set with a pointer. */
function onChange(event) {
  if (wasPointer && !isDialogOpen() && event.target.matches("select, [type=range]")) {
    canvas.focus();
  }
}

function bindCommands() {
  for (const command of commands) {
    const { id, keys = [], words } = command;
    for (const key of keys) {
      commandsByKey.set(key, command);
    }
    if (id) {
      byId(id).addEventListener("click", () => run(command));
      byId(id).title = keys.length > 0 ? `${words} (${keys[0]})` : words;
    }
  }
  commandsByKey.delete("Ctrl+V"); // It is left to the browser, whose own paste event needs no permission.
}

/** Fill in the dialog that lists the keys. */
function listKeys() {
  for (const [heading, members] of Object.entries(COMMAND_GROUPS)) {
    const list = element("dl");
    for (const { keys, words } of members) {
      if (keys) {
        list.append(element("dt", element("kbd", keys[0])), element("dd", words));
      }
    }
    byId("sheet").append(element("section", [element("h3", heading), list]));
  }
}

function notePointerDown() {
  wasPointer = true;
}

bindCommands();
listKeys();
onSubmit(byId("goto").form, () => run({ action: goToTypedTime }));
addEventListener("keydown", onKeyDown);
addEventListener("paste", onPaste);
addEventListener("pointerdown", notePointerDown, { capture: true });
addEventListener("click", onClick, { capture: true });
addEventListener("change", onChange);
