// The catalog's dialog. A pattern is opened, or stamped onto the present one.

import { get } from "./api.js";
import { float } from "./clipboard.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { load } from "./documents.js";
import { button, byId, element } from "./dom.js";

const plain = (text) => text.toLowerCase().replace(/[-_\s'\u2019]/g, "");
let cards = null;
let isStamping = false;

function makeCard(entry) {
  const { name } = entry;
  const picture = element("img", "", { loading: "lazy", alt: "", src: `catalog/${encodeURIComponent(name)}` });
  const choose = () => (closeDialog(), isStamping ? float("stamp", { name }) : load("pick", { name }));
  const card = button([picture, element("span", entry.title), element("small", entry.kind)], choose, {
    title: entry.description,
  });
  const names = [name, entry.title, ...entry.aliases].map(plain);
  return { card, names, words: [entry.kind, entry.discoverer ?? "", entry.description].map(plain) };
}

function filter() {
  const wanted = plain(byId("search").value);
  const has = (texts) => texts.some((text) => text.includes(wanted));
  const rank = ({ names, words }) => [names.includes(wanted), has(names), has(words), true].indexOf(true);
  const found = cards.filter((entry) => rank(entry) < 3).sort((a, b) => rank(a) - rank(b));
  byId("entries").replaceChildren(
    ...(found.length ? found.map(({ card }) => card) : [element("p", "Nothing matches.")]),
  );
}

export async function openCatalog(toStamp) {
  cards ??= (await get("catalog")).map(makeCard);
  isStamping = toStamp;
  byId("catalog-title").textContent = toStamp ? "Stamp" : "Catalog";
  filter();
  openDialog("catalog");
  byId("search").focus();
  byId("search").select();
}

byId("search").addEventListener("input", filter);
byId("search").form.addEventListener("submit", (event) => {
  event.preventDefault();
  byId("entries").querySelector("button")?.click();
});
