// The stored documents: all of them in a dialog, and the newest as an offer in a new tab.

import { showError } from "./alerts.js";
import { get, post } from "./api.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { resume, withdrawOffer } from "./documents.js";
import { button, byId, element } from "./dom.js";
import { number } from "./numbers.js";
import { clockOf } from "./panel.js";
import { whenIdle } from "./session.js";

const nameOf = (kind) => byId("kind").querySelector(`[value=${kind}]`).textContent;
const titleOf = ({ kind, name, population }) =>
  name || (kind === "life" || population !== "0" ? "Untitled" : nameOf(kind));
const dateOf = ({ saved }) => new Date(saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

const factsOf = ({ runs, rule, generation, population }) => [
  `${rule} · generation ${number(generation, 9)} · ${number(population, 9)} cells`,
  ...Object.entries(runs)
    .filter(([, { time }]) => time !== "0")
    .map(([kind, run]) => `${nameOf(kind)} ${run.rule ?? ""} · ${clockOf(kind).toLowerCase()} ${number(run.time, 9)}`),
];

function row(stored) {
  const words = (...lines) =>
    element(
      "span",
      lines.map((line, k) => element(k ? "small" : "b", line)),
    );
  const picture = element("img", "", {
    loading: "lazy",
    alt: "",
    src: stored.error ? "icon.svg" : `documents/${stored.document}`,
  });
  const text = stored.error
    ? words("Cannot be opened", stored.error)
    : words(titleOf(stored), ...factsOf(stored), dateOf(stored));
  const open = button([picture, text], () => (closeDialog(), resume(stored.document)), {
    disabled: Boolean(stored.error),
  });
  const remove = button("Delete", async () => {
    if (!confirm(`Delete ${stored.error ? "this document" : titleOf(stored)} for good?`)) return;
    await post(`documents/${stored.document}/delete`).then(list).catch(showError);
  });
  return element("li", [open, remove]);
}

async function list() {
  const rows = (await get("documents")).map(row);
  byId("documents").replaceChildren(
    ...(rows.length ? rows : [element("li", "Whatever you draw or run is kept here.")]),
  );
}

export async function openRecent() {
  await whenIdle();
  await list();
  openDialog("recent");
}

export async function offerNewest() {
  const newest = (await get("documents")).find((stored) => !stored.error);
  if (!newest) return;
  byId("continue").textContent = `Continue ${titleOf(newest)}, ${dateOf(newest)}`;
  byId("continue").onclick = () => resume(newest.document);
  byId("offer").hidden = false;
}

byId("decline").addEventListener("click", withdrawOffer);
