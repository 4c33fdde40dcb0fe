// The facts beside the canvas, and the switches that mirror the state.

import { byId, element, set, setText } from "./dom.js";
import { exact, isHuge, number } from "./numbers.js";
import { isPlaying } from "./playback.js";
import { act, onState, state } from "./session.js";

const REST_MILLISECONDS = 100; // While playing. Laying out text costs more than drawing the cells.
let waiting = null;

export const clockOf = (kind) => (["ant", "worm"].includes(kind) ? "Step" : "Generation");

function showFacts() {
  waiting = null;
  const rows = [[clockOf(state.kind), state.time], ...Object.entries(state.facts)];
  const [list, spell] = [byId("facts"), byId("digits").ariaPressed === "true" ? exact : number];
  if (list.children.length !== 2 * rows.length)
    list.replaceChildren(...rows.flatMap(() => [element("dt"), element("dd")]));
  rows.flatMap(([name, value]) => [name, spell(value)]).forEach((text, k) => setText(list.children[k], text));
  set(byId("digits"), "hidden", !rows.some(([, value]) => isHuge(value)));
  setText(
    byId("brief"),
    rows
      .slice(0, 2)
      .map(([name, value]) => `${name} ${number(value, 7)}`)
      .join(" · "),
  );
}

onState((now, before) => {
  if (now.kind !== before?.kind) document.body.dataset.kind = byId("kind").value = now.kind;
  if (now.name !== before?.name) byId("name").value = now.name ?? "";
  set(document, "title", now.name ? `${now.name} – hashlife` : "hashlife");
  setText(byId("notes"), now.notes ?? "");
  set(byId("about"), "hidden", !now.notes);
  set(byId("undo"), "ariaDisabled", String(!now.can_undo));
  set(byId("redo"), "ariaDisabled", String(!now.can_redo));
  set(byId("history"), "hidden", typeof now.has_history !== "boolean");
  set(byId("history"), "ariaPressed", String(now.has_history));
  if (isPlaying() && now.kind === before.kind) waiting ??= setTimeout(showFacts, REST_MILLISECONDS);
  else showFacts();
});

byId("digits").addEventListener("click", () => {
  byId("digits").ariaPressed = String(byId("digits").ariaPressed !== "true");
  showFacts();
});
byId("name").addEventListener("change", () => act("rename", { name: byId("name").value }));
