// The dialog for jumping to a place.

import { showError } from "./alerts.js";
import { bigs } from "./boxes.js";
import { camera } from "./camera.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { byId, onSubmit } from "./dom.js";
import { goToCell, goToNearest } from "./navigation.js";
import { ask } from "./session.js";

/** Open the dialog, with the cell in the middle of the canvas filled in. */
export function openPlaces() {
  const [x, y] = camera.blockAt(camera.middle);
  byId("x").value = x;
  byId("y").value = y;
  openDialog("places");
  byId("x").focus();
  byId("x").select();
}

/** Go to the typed coordinates. The server reads them, since they may be like 1e9 or 2^98. */
async function goToTypedPlace() {
  const reply = await ask("place", { x: byId("x").value, y: byId("y").value }).catch(showError);
  if (reply) {
    closeDialog();
    goToCell(bigs(reply.cell));
  }
}

/** Make a button close the dialog and go somewhere. */
function addDestination(id, go) {
  byId(id).addEventListener("click", () => {
    closeDialog();
    go();
  });
}

onSubmit(byId("x").form, goToTypedPlace);
addDestination("to-origin", () => goToCell([0n, 0n]));
addDestination("to-nearest", () => goToNearest(camera.blockAt(camera.middle)));
addDestination("to-furthest", () => goToNearest(null));
