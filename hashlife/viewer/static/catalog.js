// The catalog's dialog. A pattern is opened, or stamped onto the present one.

import { get } from "./api.js";
import { float } from "./clipboard.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { load } from "./documents.js";
import { button, byId, element, onSubmit, picture } from "./dom.js";
import { inTurn } from "./order.js";

/** For each entry of the catalog: its button, its `names`, and the other `facts` that a search looks at. */
let cards = null;
let isStamping = false;

/** Return text without the case, spaces and punctuation that people write in different ways. */
function plain(text) {
  return text.toLowerCase().replace(/[-_\s'\u2019]/g, "");
}

function choose(name) {
  closeDialog();
  if (isStamping) {
    inTurn(() => float("stamp", { name }));
  } else {
    inTurn(() => load("pick", { name }));
  }
}

function cardOf(entry) {
  const image = picture(`catalog/${encodeURIComponent(entry.name)}`);
  const content = [image, element("span", entry.title), element("small", entry.kind)];
  return {
    button: button(content, () => choose(entry.name), { title: entry.description }),
    names: [entry.name, entry.title, ...entry.aliases, entry.apgcode ?? ""].map(plain),
    facts: [entry.kind, entry.rule, entry.discoverer ?? "", entry.description].map(plain),
  };
}

/** Tell whether each word is in one of the texts. Their order does not matter. */
function hasAll(texts, words) {
  return words.every((word) => texts.some((text) => text.includes(word)));
}

/** Return the cards that match a search, the best first: exact names, then parts of names, then other facts. */
function matches(search) {
  const words = search.split(/[\s,]+/).map(plain);
  const phrase = words.join("");
  if (phrase === "") {
    return cards;
  }
  const isNameInAnyOrder = (name) => name.length === phrase.length && hasAll([name], words);
  const exact = cards.filter((card) => card.names.includes(phrase));
  const reordered = cards.filter((card) => card.names.some(isNameInAnyOrder));
  const byName = cards.filter((card) => hasAll(card.names, words));
  const byAnything = cards.filter((card) => hasAll([...card.names, ...card.facts], words));
  return [...new Set([...exact, ...reordered, ...byName, ...byAnything])];
}

function showMatches() {
  const buttons = matches(byId("search").value).map((card) => card.button);
  if (buttons.length > 0) {
    byId("entries").replaceChildren(...buttons);
  } else {
    byId("entries").replaceChildren(element("p", "Nothing matches."));
  }
}

/** Open the dialog, to stamp the chosen pattern or else to open it. */
export async function openCatalog(toStamp) {
  cards ??= (await get("catalog")).map(cardOf);
  isStamping = toStamp;
  byId("catalog-title").textContent = toStamp ? "Stamp" : "Catalog";
  showMatches();
  openDialog("catalog");
  byId("search").focus();
  byId("search").select();
}

byId("search").addEventListener("input", showMatches);
onSubmit(byId("search").form, () => byId("entries").querySelector("button")?.click());
