// Starts the page.

import "./chart.js";
import "./controls.js";
import "./pointers.js";
import { showError } from "./alerts.js";
import { openFile } from "./clipboard.js";
import { switchTo } from "./documents.js";
import { byId } from "./dom.js";
import { adoptViews, currentViews, restoreView } from "./navigation.js";
import { goToTime, update } from "./playback.js";
import { offerNewest } from "./recent.js";
import { underShownRule } from "./rules.js";
import { attach, state } from "./session.js";

byId("kind").addEventListener("change", (event) => switchTo(event.target.value));
byId("file").addEventListener("change", ({ target }) => (openFile(target.files[0]), (target.value = "")));
byId("goto").form.addEventListener("submit", (event) => (event.preventDefault(), underShownRule(goToTime)));
byId("name").form.addEventListener("submit", (event) => (event.preventDefault(), byId("canvas").focus()));

try {
  const tab = await attach(currentViews);
  byId("canvas").focus();
  adoptViews(tab.views);
  if (tab.is_new) await offerNewest();
  // A step from before a reload may still be running, and is waited for with the cells on show.
  await (tab.kind === state.kind ? restoreView() : switchTo(tab.kind));
  await update("state", {}, { isAutomatic: true });
  if (tab.error) showError(new Error(tab.error));
  document.body.ariaBusy = "false";
} catch (error) {
  showError(error);
}
