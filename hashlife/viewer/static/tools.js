// What dragging does, and the state that is drawn.

import { byId, element, set } from "./dom.js";
import { canvas, palette } from "./screen.js";
import { onState, state } from "./session.js";

const TOOLS = ["pen", "select", "hand"];
let chosen = null;
let usual = matchMedia("(pointer: coarse)").matches ? "hand" : "pen";

export const tool = () => (state?.kind === "life" ? (chosen ?? usual) : "hand");
export const drawnState = () => Number(byId("state").value || 1);

function showTool() {
  for (const id of TOOLS) set(byId(id), "ariaPressed", String(id === tool()));
  if (canvas.dataset.tool !== tool()) canvas.dataset.tool = tool();
}

export function chooseTool(name) {
  chosen = name;
  showTool();
}

// Until a tool is chosen, a finger pans and a mouse draws.
export function notePointer(type) {
  usual = type === "touch" ? "hand" : "pen";
  showTool();
}

const colourOf = (index) => `rgb(${palette[state.shades[index]]})`;
const showSwatch = () => (byId("swatch").style.background = colourOf(drawnState()));

export function nextState(change) {
  byId("state").value = (drawnState() + change + state.shades.length) % state.shades.length;
  showSwatch();
}

byId("state").addEventListener("change", showSwatch);
onState((now, before) => {
  showTool();
  if (now.kind !== "life" || (now.rule === before?.rule && before.kind === "life")) return;
  const kept = drawnState() < now.shades.length && now.shades.length > 2 ? drawnState() : 1;
  const options = now.shades.map((_, value) => element("option", `State ${value}`, { value }));
  options.forEach((option, value) => (option.style.borderLeft = `1em solid ${colourOf(value)}`));
  byId("state").replaceChildren(...options);
  byId("state").value = kept;
  byId("states").hidden = now.shades.length === 2;
  showSwatch();
});
