// The Save dialog, which says what each format would lose.

import { showError, showNotice } from "./alerts.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { button, byId, element } from "./dom.js";
import { stop } from "./playback.js";
import { ask, send, state, whenIdle } from "./session.js";

async function save({ name, suffix, losses }) {
  const href = URL.createObjectURL(await (await send("export", { format: name })).blob());
  const download = (state.name.replace(/[^\w-]+/g, "-") || "pattern") + suffix;
  closeDialog();
  element("a", "", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  if (losses.length) showNotice(`${download} does not hold the ${losses.join(", ")}.`);
}

function row(format) {
  const verdict =
    format.refusal ?? (format.losses.length ? `Loses the ${format.losses.join(", ")}` : "Keeps everything");
  const words = element("span", [element("b", format.title), element("small", verdict)]);
  const properties = { disabled: Boolean(format.refusal), value: format.name };
  return element(
    "li",
    button(words, () => save(format).catch(showError), properties),
  );
}

export async function openSave() {
  stop();
  await whenIdle();
  byId("formats").replaceChildren(...(await ask("formats")).map(row));
  openDialog("saving");
  byId("formats").querySelector("button").focus();
}
