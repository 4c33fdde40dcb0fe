// Keeps asking whether the server is still there, and whether it can store the work.
// Storing happens after an action's reply, so its failure has to be asked for.

import { showError, showFault } from "./alerts.js";
import { ask } from "./session.js";

/** A stopped server is shown within this time, and so rare a request costs nothing. */
const POLL_MILLISECONDS = 1000;

let isAsking = false;

async function checkHealth() {
  if (document.hidden || isAsking) {
    return;
  }
  isAsking = true;
  try {
    const { fault } = await ask("health");
    showFault(fault ? `Your work is not being kept, so use Save. ${fault}` : null);
  } catch (error) {
    showError(error);
  }
  isAsking = false;
}

/** Check on the server from now on, whenever the page can be seen. */
export function watchServer() {
  setInterval(checkHealth, POLL_MILLISECONDS);
  document.addEventListener("visibilitychange", checkHealth);
}
