// The catalog's dialog.

import { byId, element } from "./panel.js";

const plain = (text) => text.toLowerCase().replace(/[-_\s'\u2019]/g, "");
let cards = null;

function makeCard(entry, onPick) {
  const card = element("button", "", { title: entry.description });
  const picture = element("img", "", { loading: "lazy", alt: "", src: `thumbnail/${encodeURIComponent(entry.name)}` });
  card.append(picture, element("span", entry.title), element("small", entry.kind));
  card.addEventListener("click", () => {
    byId("catalog").close();
    onPick(entry.name);
  });
  const names = [entry.name, entry.title, ...entry.aliases].map(plain);
  return { card, names, words: [entry.kind, entry.discoverer ?? "", entry.description].map(plain) };
}

function filter() {
  const wanted = plain(byId("search").value);
  const has = (texts) => texts.some((text) => text.includes(wanted));
  const rank = ({ names, words }) => [names.includes(wanted), has(names), has(words), true].indexOf(true);
  const found = cards.filter((entry) => rank(entry) < 3).sort((a, b) => rank(a) - rank(b));
  byId("entries").replaceChildren(...(found.length ? found.map(({ card }) => card) : [element("p", "Nothing matches.")]));
}

export async function openCatalog(onPick) {
  cards ??= (await (await fetch("catalog")).json()).map((entry) => makeCard(entry, onPick));
  filter();
  byId("catalog").showModal();
  byId("search").select();
}

byId("search").addEventListener("input", filter);
byId("close").addEventListener("click", () => byId("catalog").close());
byId("search").form.addEventListener("submit", (event) => {
  event.preventDefault();
  byId("entries").querySelector("button")?.click();
});
