// The stored documents: all of them in a dialog, and the newest as an offer in a new tab.

import { showError } from "./alerts.js";
import { get, post } from "./api.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { resume, withdrawOffer } from "./documents.js";
import { button, byId, caption, element, picture } from "./dom.js";
import { counted, dateOf, number } from "./numbers.js";
import { inTurn } from "./order.js";
import { clockOf } from "./panel.js";
import { status, whenIdleOrBusy } from "./session.js";

/** Return an automaton's name, as the menu has it. */
function nameOf(kind) {
  return byId("kind").querySelector(`[value=${kind}]`).textContent;
}

/** Return a document's name. One that was only used for another automaton goes by that automaton's. */
function titleOf(stored) {
  if (stored.name) {
    return stored.name;
  }
  return stored.kind !== "life" && stored.population === "0" ? nameOf(stored.kind) : "Untitled";
}

/** Return the lines that describe a document: its pattern, the other automata that it was used for, and its date. */
function linesOf(stored) {
  const lines = [`${stored.rule} · generation ${number(stored.generation, 9)} · ${counted(stored.population, "cell")}`];
  for (const [kind, run] of Object.entries(stored.runs)) {
    if (run.time !== "0" && (kind === stored.kind || stored.population === "0")) {
      lines.push(`${nameOf(kind)} ${run.rule ?? ""} · ${clockOf(kind).toLowerCase()} ${number(run.time, 9)}`);
    }
  }
  const date = dateOf(stored.saved);
  lines.push(stored.edits ? `${date} · ${counted(stored.edits, "edit")}` : date);
  return lines;
}

function openStored(stored) {
  closeDialog();
  inTurn(() => resume(stored.document));
}

async function deleteStored(stored) {
  if (confirm(`Delete ${stored.error ? "this document" : titleOf(stored)}, with all its edits, for good?`)) {
    await post(`documents/${stored.document}/delete`);
    await listDocuments();
  }
}

/** Make a document's row. One that cannot be read says why, and one that is open cannot be deleted. */
function rowOf(stored) {
  const content = stored.error
    ? [picture("icon.svg"), caption("Cannot be opened", [stored.error])]
    : [picture(`documents/${stored.document}`), caption(titleOf(stored), linesOf(stored))];
  const choice = button(content, () => openStored(stored), { disabled: Boolean(stored.error) });
  if (stored.is_open) {
    return element("li", [choice, element("small", stored.document === status.document ? "This tab" : "Other tab")]);
  }
  return element("li", [choice, button("Delete", () => deleteStored(stored).catch(showError))]);
}

async function listDocuments() {
  const rows = (await get("documents")).map(rowOf);
  if (rows.length === 0) {
    rows.push(element("li", "Whatever you draw or run is kept here."));
  }
  byId("documents").replaceChildren(...rows);
}

/** Open the dialog that lists the stored documents. */
export async function openRecent() {
  await whenIdleOrBusy();
  await listDocuments();
  openDialog("recent");
}

/** Offer to go on with the newest document, if there is one. */
export async function offerNewest() {
  const newest = (await get("documents")).find((stored) => !stored.error);
  if (newest) {
    byId("continue").textContent = `Continue ${titleOf(newest)}, ${dateOf(newest.saved)}`;
    byId("continue").onclick = () => openStored(newest);
    byId("offer").hidden = false;
  }
}

byId("decline").addEventListener("click", withdrawOffer);
