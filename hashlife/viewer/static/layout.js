// The parts of the page that fold away. None of them ever lies over the canvas.

import { byId } from "./dom.js";

const narrow = matchMedia("(max-width: 760px), (max-height: 480px)");

function unfold(part, isOpen = !document.body.classList.contains(part)) {
  document.body.classList.toggle(part, isOpen);
  byId(`${part}-switch`).ariaExpanded = String(isOpen);
}

export const showPanel = (isOpen) => unfold("panel", isOpen);
export const showMenu = (isOpen) => unfold("menu", isOpen);

showPanel(!narrow.matches);
narrow.addEventListener("change", () => showPanel(!narrow.matches));
byId("menu").addEventListener("click", () => showMenu(false));
