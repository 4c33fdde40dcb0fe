// The parts of the page that fold away. None of them ever lies over the canvas.

import { byId, setAttribute } from "./dom.js";

/** The style sheet switches to its compact layout at the same sizes. */
const smallWindow = matchMedia("(max-width: 760px), (max-height: 480px)");

/** Show or fold the "panel" or the "menu". By default, do whichever is a change. */
export function unfold(part, isOpen = !document.body.classList.contains(part)) {
  document.body.classList.toggle(part, isOpen);
  setAttribute(byId(`${part}-switch`), "aria-expanded", isOpen);
}

unfold("panel", !smallWindow.matches);
smallWindow.addEventListener("change", () => unfold("panel", !smallWindow.matches));
byId("menu").addEventListener("click", () => unfold("menu", false));
