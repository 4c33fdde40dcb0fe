// Says so if the page cannot start. This file is no module and uses no recent syntax, so that any browser runs it.

const BROWSERS = "It needs at least Chrome 108, Edge 108, Firefox 101 or Safari 15.4.";
const UNFETCHED = "Part of the viewer could not be fetched. Check that the server is still running, and reload.";

/** Show why the page is stuck, unless it has already started. */
function explainFailure(event) {
  if (document.body.getAttribute("aria-busy") === "true") {
    const fault = document.getElementById("fault");
    const isUnfetched = event.target instanceof HTMLScriptElement;
    fault.textContent = isUnfetched ? UNFETCHED : `The viewer could not start in this browser. ${BROWSERS}`;
    fault.hidden = false;
  }
}

// An error in fetching a script does not bubble, so it has to be captured.
addEventListener("error", explainFailure, true);
