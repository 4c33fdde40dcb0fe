// The rule's field, and the pickers of rules and grids.

import { showNotice } from "./alerts.js";
import { get } from "./api.js";
import { areSame } from "./boxes.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { load } from "./documents.js";
import { button, byId, element, onSubmit, setAttribute } from "./dom.js";
import { fit } from "./navigation.js";
import { pause, stop } from "./playback.js";
import { refresh } from "./screen.js";
import { takeSelection } from "./selection.js";
import { act, onStatus, status } from "./session.js";

const field = byId("rule");
/** Whether the field holds text that is not yet the rule in force. */
let isTyped = false;
/** The promise of the attempt to apply that text, while there is one. */
let applying = null;

/** Show the rule in force in the field. */
export function revertRule() {
  isTyped = false;
  field.value = status.rule;
  setAttribute(field, "aria-invalid", false);
}

/** Carry out an action that changes the rule or the grid, and tell whether the server took it. */
export async function changeRule(name, message) {
  const gridBefore = status.grid;
  stop();
  const reply = await act(name, message);
  if (!reply) {
    return false;
  }
  takeSelection(reply);
  revertRule();
  if (status.kind === "life" && areSame(status.grid, gridBefore)) {
    await refresh();
  } else {
    await fit();
  }
  return true;
}

/** Apply the rule in the field. The ant and the worm begin again under it. */
async function applyTyped() {
  const isApplied = await changeRule(status.kind === "life" ? "rule" : "restart", { rule: field.value });
  setAttribute(field, "aria-invalid", !isApplied);
  if (!isApplied) {
    showNotice(`The rule is still ${status.rule}. Correct the field, or press Esc to put that back.`);
  }
  applying = null;
  return isApplied;
}

/** Call a function once the field's rule is in force, or not at all. So nothing runs under a rule that is not shown. */
export async function underShownRule(action) {
  if (isTyped && field.value === status.rule) {
    revertRule();
  }
  if (isTyped) {
    pause();
    applying ??= applyTyped();
    if (!(await applying)) {
      return;
    }
  }
  await action();
}

/** Make the buttons for one rule of the picker: one to use it, and one for its example if it has one. */
function choiceOf({ name, rule, example }) {
  async function use() {
    if (await changeRule("rule", { rule, keeps_grid: true })) {
      closeDialog();
    }
  }

  function showExample() {
    closeDialog();
    load("pick", { name: example });
  }

  const choice = element("span", button([name, element("small", rule === name ? "" : rule)], use));
  if (example) {
    const exampleButton = button("Example", showExample);
    exampleButton.setAttribute("aria-label", `Example of ${name}`);
    choice.append(exampleButton);
  }
  return choice;
}

/** Enable only the sides that the chosen kind of grid has. A sphere is square. */
function enableGridFields() {
  const kind = byId("grid-kind").value;
  byId("grid-width").disabled = kind === "";
  byId("grid-height").disabled = kind === "" || kind === "S";
}

/** Set the grid's fields to the grid in force. */
function fillGridFields() {
  byId("grid-kind").value = "";
  if (status.grid) {
    const [, , width, height] = status.grid;
    byId("grid-kind").value = status.rule.split(":").at(-1)[0];
    byId("grid-width").value = width;
    byId("grid-height").value = height;
  }
  enableGridFields();
}

/** Return the grid in the fields, as it is written after a rule. */
function typedGrid() {
  const kind = byId("grid-kind").value;
  const width = byId("grid-width").value;
  const height = byId("grid-height").value;
  switch (kind) {
    case "":
      return "";
    case "S":
      return `S${width}`;
    case "K":
      return `K${width}*,${height}`;
    default:
      return `${kind}${width},${height}`;
  }
}

/** Open the dialog of rules and grids. */
export async function openRules() {
  const families = byId("families");
  if (families.children.length === 0) {
    const menu = await get("rules");
    const sections = menu.map(({ family, rules }) => [element("h3", family), element("p", rules.map(choiceOf))]);
    families.replaceChildren(...sections.flat());
  }
  fillGridFields();
  openDialog("rules");
}

function leaveField() {
  if (document.activeElement === field) {
    byId("canvas").focus();
  }
}

byId("grid-kind").addEventListener("change", enableGridFields);
onSubmit(byId("grid-kind").form, async () => {
  if (await changeRule("grid", { grid: typedGrid() })) {
    closeDialog();
  }
});

field.addEventListener("input", () => {
  isTyped = true;
});
field.addEventListener("change", () => underShownRule(() => null));
onSubmit(field.form, () => underShownRule(leaveField));
onStatus((now, before) => {
  if (now.kind !== before?.kind || now.rule !== before.rule) {
    revertRule();
  }
});
