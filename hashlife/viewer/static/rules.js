// The rule's field, and the pickers of rules and grids.

import { get } from "./api.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { load } from "./documents.js";
import { button, byId, element } from "./dom.js";
import { fit } from "./navigation.js";
import { pause, stop } from "./playback.js";
import { refresh } from "./screen.js";
import { act, onState, state } from "./session.js";

const field = byId("rule");
let isTyped = false; // Whether the field holds text that is not the rule in force.
let applying = null;

export function revertRule() {
  isTyped = false;
  field.value = state.rule;
  field.ariaInvalid = "false";
}

export async function changeRule(name, message) {
  const grid = String(state.grid);
  stop();
  if (!(await act(name, message))) return false;
  revertRule();
  await (state.kind === "life" && String(state.grid) === grid ? refresh() : fit());
  return true;
}

async function applyTyped() {
  const isApplied = await changeRule(state.kind === "life" ? "rule" : "restart", { rule: field.value });
  field.ariaInvalid = String(!isApplied);
  applying = null;
  return isApplied;
}

// Nothing runs under one rule while the field shows another.
export function underShownRule(action) {
  if (isTyped && field.value === state.rule) revertRule();
  if (!isTyped) return action();
  pause();
  return (applying ??= applyTyped()).then((isApplied) => isApplied && action());
}

function choice({ name, rule, example }) {
  const use = async () => (await changeRule("rule", { rule, keeps_grid: true })) && closeDialog();
  const show = () => (closeDialog(), load("pick", { name: example }));
  const main = button([name, element("small", rule === name ? "" : rule)], use);
  return element("span", [main, example ? button("Example", show, { ariaLabel: `Example of ${name}` }) : ""]);
}

function showGridFields() {
  const kind = byId("grid-kind").value;
  byId("grid-width").disabled = !kind;
  byId("grid-height").disabled = !kind || kind === "S";
}

export async function openRules() {
  if (!byId("families").children.length) {
    const parts = (await get("rules")).map(({ family, rules }) => [
      element("h3", family),
      element("p", rules.map(choice)),
    ]);
    byId("families").replaceChildren(...parts.flat());
  }
  byId("grid-kind").value = state.grid ? state.rule.split(":").at(-1)[0] : "";
  if (state.grid) [byId("grid-width").value, byId("grid-height").value] = state.grid.slice(2);
  showGridFields();
  openDialog("rules");
}

byId("grid-kind").addEventListener("change", showGridFields);
byId("grid-kind").form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [kind, width, height] = ["kind", "width", "height"].map((part) => byId(`grid-${part}`).value);
  const grid = { "": "", S: `S${width}`, K: `K${width}*,${height}` }[kind] ?? `${kind}${width},${height}`;
  if (await changeRule("grid", { grid })) closeDialog();
});

field.addEventListener("input", () => (isTyped = true));
field.addEventListener("change", () => underShownRule(() => null));
field.form.addEventListener("submit", (event) => {
  event.preventDefault();
  underShownRule(() => document.activeElement === field && byId("canvas").focus());
});
onState((now, before) => (now.kind !== before?.kind || now.rule !== before.rule) && revertRule());
