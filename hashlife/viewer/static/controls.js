// Binds keys and buttons to the commands, and keeps the focus where the next key expects it.

import { showError } from "./alerts.js";
import { takePaste } from "./clipboard.js";
import { commands } from "./commands.js";
import { arrow } from "./cursor.js";
import { isDialogOpen } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { revertRule } from "./rules.js";
import { canvas } from "./screen.js";
import { state } from "./session.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const byKey = new Map(commands.flatMap((command) => command.keys.map((key) => [key, command])));
byKey.delete("Ctrl+V"); // The browser's own paste event needs no permission.
let wasPointer = false;

async function run({ action, kinds }) {
  if (state && (!kinds || kinds.includes(state.kind))) await (async () => action())().catch(showError);
}

function keyOf(event) {
  const isLetter = /^[a-z]$/i.test(event.key);
  const name = event.key === " " ? "Space" : isLetter ? event.key.toUpperCase() : event.key;
  return (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + (event.shiftKey && isLetter ? "Shift+" : "") + name;
}

const isTyping = (event) => event.target.matches?.("input:not([type=range])");

// Whether the key already means something to what has the focus.
function isTaken(event, key) {
  if (isTyping(event)) return key !== "Escape" && key !== "Ctrl+S" && key !== "Ctrl+O";
  if (event.target.matches("select")) return !key.startsWith("Ctrl+") && key !== "Escape";
  if (event.target.matches("[type=range]")) return key in ARROWS || key === "Home" || key === "Enter";
  if (event.target.matches("button, summary")) return key === "Space" || key === "Enter";
  return key === "Ctrl+C" && String(getSelection()) !== "";
}

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  wasPointer = false;
  if (!state || isDialogOpen() || (event.altKey && /^(\w|Arrow|Ctrl\+\w)/.test(key)) || isTaken(event, key)) return;
  if (key === "Escape" && event.target.matches("input, select")) {
    if (event.target.id === "name") event.target.value = state.name;
    revertRule();
    canvas.focus();
  }
  // AltGr, which types [ and ] on many keyboards, may come as Ctrl and Alt.
  const command = byKey.get(event.altKey ? event.key : key);
  if (!(key in ARROWS) && !command) return;
  event.preventDefault();
  if (command) run(command);
  else canvas.focus(), arrow(ARROWS[key], event.shiftKey);
});

addEventListener("paste", (event) => state && !isDialogOpen() && !isTyping(event) && takePaste(event.clipboardData));

// A clicked control hands the focus back, or else Space would repeat it.
addEventListener("pointerdown", () => (wasPointer = true), { capture: true });
addEventListener(
  "click",
  (event) => {
    if (event.detail && !isDialogOpen() && event.target.closest("button, summary")) canvas.focus();
  },
  { capture: true },
);
addEventListener(
  "change",
  (event) => wasPointer && !isDialogOpen() && event.target.matches("select, [type=range]") && canvas.focus(),
);

for (const command of commands.filter(({ id }) => id)) {
  const { id, keys, words } = command;
  byId(id).addEventListener("click", () => run(command));
  byId(id).title = keys.length ? `${words} (${keys[0]})` : words;
}

const groups = Map.groupBy(
  commands.filter(({ keys }) => keys.length),
  ({ group }) => group,
);
for (const [group, members] of groups) {
  const rows = members.flatMap(({ keys, words }) => [element("dt", element("kbd", keys[0])), element("dd", words)]);
  byId("sheet").append(element("section", [element("h3", group), element("dl", rows)]));
}
