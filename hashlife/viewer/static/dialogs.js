// Opening and closing dialogs.

import { dismiss } from "./alerts.js";
import { byId } from "./dom.js";

const DOUBLE_CLICK = { milliseconds: 700, pixels: 12 };
let closingClick = null;

export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));

export function openDialog(id) {
  dismiss();
  byId(id).showModal();
}

// The keys then belong to the grid, and not to the button that opened it.
export function closeDialog() {
  document.querySelector("dialog[open]")?.close();
  byId("canvas").focus();
}

for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("cancel", (event) => (event.preventDefault(), closeDialog()));
  dialog.addEventListener("click", (event) => {
    if (event.target.matches(".close")) closeDialog();
    closingClick = event.detail ? event : null;
  });
}

// The second half of a double click must not land on whatever was behind the dialog.
for (const type of ["pointerdown", "click", "dblclick"]) {
  addEventListener(
    type,
    (event) => {
      if (!closingClick || isDialogOpen() || event.timeStamp - closingClick.timeStamp > DOUBLE_CLICK.milliseconds)
        return;
      if (Math.hypot(event.clientX - closingClick.clientX, event.clientY - closingClick.clientY) > DOUBLE_CLICK.pixels)
        return;
      event.stopPropagation();
      event.preventDefault();
    },
    { capture: true },
  );
}
