// Opening and closing dialogs.

import { dismiss } from "./alerts.js";
import { byId } from "./dom.js";

/** Tell whether any dialog is open. */
export function isDialogOpen() {
  return document.querySelector("dialog[open]") !== null;
}

/** Open the dialog with an id. */
export function openDialog(id) {
  dismiss();
  byId(id).showModal();
}

/** Close the open dialog. The keys then belong to the grid, and not to the button that opened it. */
export function closeDialog() {
  document.querySelector("dialog[open]")?.close();
  byId("canvas").focus();
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    closeDialog();
  });
  dialog.querySelector(".close").addEventListener("click", closeDialog);
}
