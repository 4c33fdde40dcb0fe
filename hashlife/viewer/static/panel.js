// The name and the facts beside the canvas, and the switches that mirror the status.

import { showError } from "./alerts.js";
import { byId, element, onSubmit, setAttribute, setText, setVisible, setWrappingText } from "./dom.js";
import { exact, isHuge, number } from "./numbers.js";
import { inTurn } from "./order.js";
import { isPlaying } from "./playback.js";
import { act, ask, onStatus, status } from "./session.js";
import { throttled } from "./throttle.js";

/** While playing, the facts are written this seldom, since laying out text costs more than drawing the cells. */
const REST_MILLISECONDS = 100;
/** With the panel folded, the status line has room for two facts of this many digits. */
const MOST_BRIEF_DIGITS = 7;

let showsAllDigits = false;
let nameBeforeTyping = "";

/** Return the word for an automaton's unit of time. */
export function clockOf(kind) {
  return kind === "ant" || kind === "worm" ? "Step" : "Generation";
}

/** Write the time and the other facts into the panel, and the first two also into the status line. */
function showFacts() {
  const facts = [[clockOf(status.kind), status.time], ...Object.entries(status.facts)];
  const list = byId("facts");
  if (list.children.length !== 2 * facts.length) {
    list.replaceChildren(...facts.flatMap(() => [element("dt"), element("dd")]));
  }
  for (const [row, [name, value]] of facts.entries()) {
    setText(list.children[2 * row], name);
    setWrappingText(list.children[2 * row + 1], showsAllDigits ? exact(value) : number(value));
  }
  const hasHugeNumber = facts.some(([, value]) => isHuge(value));
  setVisible(byId("digits"), hasHugeNumber);
  const brief = facts.slice(0, 2).map(([name, value]) => `${name} ${number(value, MOST_BRIEF_DIGITS)}`);
  setText(byId("brief"), brief.join(" · "));
}

const showFactsSoon = throttled(showFacts, REST_MILLISECONDS);

/** Show the document's name. What the user is typing is left alone, unless another pattern has been loaded. */
function showName(name, isAnotherPattern) {
  if (isAnotherPattern || document.activeElement !== byId("name")) {
    byId("name").value = name;
  }
  document.title = name ? `${name} – hashlife` : "hashlife";
}

function showSwitches() {
  setAttribute(byId("undo"), "aria-disabled", !status.can_undo);
  setAttribute(byId("redo"), "aria-disabled", !status.can_redo);
  // It is null under a rule that has no History form.
  setVisible(byId("history"), typeof status.has_history === "boolean");
  setAttribute(byId("history"), "aria-pressed", Boolean(status.has_history));
}

/** Give the document the name in the field. That is stored letter by letter, even during a long step. */
async function rename() {
  const name = byId("name").value;
  await inTurn(() => ask("rename", { name })).catch(showError);
  await act("status", {}, { isAutomatic: true, isPatient: true });
}

/** Take back what has been typed into the name's field since it got the focus. */
export function revertName() {
  if (byId("name").value !== nameBeforeTyping) {
    byId("name").value = nameBeforeTyping;
    rename();
  }
}

onStatus((now, before) => {
  if (now.kind !== before?.kind) {
    document.body.dataset.kind = now.kind;
    byId("kind").value = now.kind;
    byId("goto").placeholder = clockOf(now.kind);
  }
  if (now.name !== before?.name) {
    showName(now.name ?? "", now.start !== before?.start);
  }
  setText(byId("notes"), now.notes ?? "");
  setVisible(byId("about"), Boolean(now.notes));
  showSwitches();
  if (isPlaying() && now.kind === before.kind) {
    showFactsSoon();
  } else {
    showFacts();
  }
});

byId("digits").addEventListener("click", () => {
  showsAllDigits = !showsAllDigits;
  setAttribute(byId("digits"), "aria-pressed", showsAllDigits);
  showFacts();
});
byId("name").addEventListener("input", rename);
byId("name").addEventListener("focus", () => {
  nameBeforeTyping = byId("name").value;
});
onSubmit(byId("name").form, () => byId("canvas").focus());
