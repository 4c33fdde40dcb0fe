// Keeps the second half of a double click from landing on something that the first half brought under the pointer,
// such as the grid behind a dialog, or the button that takes the place of Place.

/** Most systems count two clicks within this time as a double click. */
export const DOUBLE_CLICK_MILLISECONDS = 500;
/** The second click of a finger may be this far from the first. */
const DOUBLE_CLICK_PIXELS = 12;

let lastClick = null;

/** Return the control that an event is meant for, even if it hit a picture or a word inside that. */
function controlOf(event) {
  return event.target.closest?.("button, summary, label") ?? event.target;
}

/** Tell whether an event continues a double click that began on another control. */
function isStray(event) {
  if (!lastClick || event.timeStamp - lastClick.time > DOUBLE_CLICK_MILLISECONDS) {
    return false;
  }
  const pixelsApart = Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y);
  return pixelsApart <= DOUBLE_CLICK_PIXELS && controlOf(event) !== lastClick.control;
}

function guard(event) {
  if (isStray(event)) {
    event.stopImmediatePropagation();
    event.preventDefault();
  } else if (event.type === "click" && event.detail > 0) {
    // A click that comes from the keyboard has a `detail` of 0.
    lastClick = { control: controlOf(event), x: event.clientX, y: event.clientY, time: event.timeStamp };
  }
}

for (const type of ["pointerdown", "click", "dblclick"]) {
  addEventListener(type, guard, { capture: true });
}
