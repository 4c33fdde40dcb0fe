// The words on the page. Everything goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

export function number(digits) {
  const text = String(digits);
  if (!/^-?\d+$/.test(text)) return text;
  return text.length > 60 ? `${text.slice(0, 12)}\u2026 (${text.length} digits)` : BigInt(text).toLocaleString("en");
}

function fillList(id, rows) {
  byId(id).replaceChildren(...rows.flatMap(([name, value]) => [element("dt", name), element("dd", number(value))]));
}

export function showState(state) {
  const clock = ["ant", "worm"].includes(state.kind) ? "Step" : "Generation";
  document.body.dataset.kind = byId("kind").value = state.kind;
  document.title = state.name ? `${state.name} \u2013 hashlife` : "hashlife";
  byId("name").textContent = state.name;
  byId("notes").textContent = state.notes;
  byId("about").hidden = !state.notes;
  byId("undo").disabled = !state.can_undo;
  if (document.activeElement !== byId("rule")) byId("rule").value = state.rule;
  fillList("facts", [[clock, state.time], ...Object.entries(state.facts)]);
}

export function showFindings(found) {
  byId("found").hidden = !found;
  if (!found) return;
  byId("found").open = true;
  const from = found.from === "0" ? "" : ` from generation ${number(found.from)}`;
  const verdicts = { settles: `Lifespan ${found.lifespan}${from}`, grows: "No lifespan", undecided: "Undecided" };
  byId("lifespan").textContent = verdicts[found.verdict];
  byId("class").textContent = found.class;
  fillList("census", found.census);
}

export function showError(error) {
  byId("error").hidden = !error || Boolean(error.cancelled);
  byId("error").textContent = error?.message ?? "";
}
