// The dialog for going to a place.

import { bigs } from "./boxes.js";
import { camera } from "./camera.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { goToCell, goToNearest } from "./navigation.js";
import { act } from "./session.js";

export function openPlaces() {
  [byId("x").value, byId("y").value] = camera.blockAt(camera.middle);
  openDialog("places");
  byId("x").focus();
  byId("x").select();
}

byId("x").form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const reply = await act("place_of", { x: byId("x").value, y: byId("y").value });
  if (reply) closeDialog(), goToCell(bigs(reply.cell));
});
byId("to-origin").addEventListener("click", () => (closeDialog(), goToCell([0n, 0n])));
byId("to-nearest").addEventListener("click", () => (closeDialog(), goToNearest(camera.blockAt(camera.middle))));
byId("to-furthest").addEventListener("click", () => (closeDialog(), goToNearest(null)));
