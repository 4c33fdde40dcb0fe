// The dialog that lists every edit of the document, including those that Undo and Redo no longer lead to.

import { closeDialog, openDialog } from "./dialogs.js";
import { showVersion, unmark } from "./documents.js";
import { button, byId, caption, element, picture } from "./dom.js";
import { counted, dateOf, number } from "./numbers.js";
import { inTurn } from "./order.js";
import { stop } from "./playback.js";
import { addressOf, ask, status, whenIdleOrBusy } from "./session.js";

/** A browser lays out this many rows at once without a pause. Older edits are listed on request. */
const ROWS_AT_ONCE = 100;

function revisit(index) {
  closeDialog();
  inTurn(() => {
    stop();
    unmark();
    return showVersion("revisit", { edit: index });
  });
}

/** Make an edit's row. The one that the cells on show have come from is marked. */
function rowOf(edit, index) {
  const facts = `Generation ${number(edit.generation, 9)} · ${counted(edit.population, "cell")}`;
  // A browser reuses a picture that has the same address, so the address must differ from document to document.
  const address = addressOf(`edits/${index}?${encodeURIComponent(status.start)}`);
  const content = [picture(address), caption(`${index + 1}. ${edit.action}`, [facts, dateOf(edit.made_at)])];
  const choice = button(content, () => revisit(index));
  if (edit.is_start) {
    choice.setAttribute("aria-current", "true");
  }
  return element("li", choice);
}

/** List the edits before the one with index `end`, the newest first. */
function listEdits(edits, end) {
  const first = Math.max(end - ROWS_AT_ONCE, 0);
  for (let index = end - 1; index >= first; index--) {
    byId("edit-list").append(rowOf(edits[index], index));
  }
  byId("older-edits").hidden = first === 0;
  byId("older-edits").onclick = () => listEdits(edits, first);
}

/** Open the dialog. */
export async function openEdits() {
  await whenIdleOrBusy();
  const edits = await ask("edits");
  byId("edit-list").replaceChildren();
  listEdits(edits, edits.length);
  openDialog("edits");
}
