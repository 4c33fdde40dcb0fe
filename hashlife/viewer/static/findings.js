// What Analyse proves, and the objects and copies that are highlighted.

import { showNotice } from "./alerts.js";
import { bigs } from "./boxes.js";
import { camera } from "./camera.js";
import { button, byId, element } from "./dom.js";
import { showPanel } from "./layout.js";
import { moved } from "./navigation.js";
import { number } from "./numbers.js";
import { stop } from "./playback.js";
import { marks, paint } from "./screen.js";
import { act, onState } from "./session.js";

const AROUND_OBJECT = 12n;

// Each click goes on to the next of its kind.
function censusRow([apgcode, name, count], time) {
  let visits = 0;
  async function visit() {
    stop();
    const reply = await act("locate", { apgcode, time });
    if (!reply) return moved();
    const index = visits++ % reply.boxes.length;
    marks.highlights = reply.boxes.map(bigs);
    const [x, y, width, height] = marks.highlights[index];
    camera.show([x - AROUND_OBJECT, y - AROUND_OBJECT, width + 2n * AROUND_OBJECT, height + 2n * AROUND_OBJECT]);
    showNotice(`${name}: ${index + 1} of ${number(reply.boxes.length)}`);
    return moved();
  }
  return [element("dt", button(name, visit, { className: "link", title: "Go there" })), element("dd", number(count))];
}

export async function examine() {
  stop();
  const found = (await act("examine"))?.found;
  if (!found) return;
  const from = found.from === "0" ? "" : ` from generation ${number(found.from)}`;
  const verdicts = { settles: `Lifespan ${number(found.lifespan ?? 0)}`, grows: "No lifespan", undecided: "Undecided" };
  const settled = BigInt(found.from) + BigInt(found.lifespan ?? 0);
  byId("lifespan").textContent = verdicts[found.verdict] + from;
  byId("class").textContent = found.class;
  byId("final").textContent =
    found.final_population === null ? "" : `Final population ${number(found.final_population)}`;
  byId("census").replaceChildren(...found.census.flatMap((row) => censusRow(row, settled)));
  Object.assign(byId("found"), { hidden: false, open: true });
  showPanel(true);
  byId("found").scrollIntoView({ block: "nearest" });
}

export async function highlightCopies() {
  if (!marks.selection) return showNotice("Select an object first.");
  stop();
  const reply = await act("copies", { box: marks.selection, view: camera.boxOf() });
  if (!reply) return null;
  marks.highlights = reply.boxes.map(bigs);
  const shown = reply.count === String(reply.boxes.length) ? "" : `; ${number(reply.boxes.length)} in view are marked`;
  showNotice(
    `${number(reply.count)} ${reply.count === "1" ? "copy" : "copies"}, in any phase and orientation${shown}.`,
  );
  return paint();
}

onState((now, before) => {
  if (now.start !== before?.start) byId("found").hidden = true;
  if (now.start !== before?.start || now.time !== before?.time) marks.highlights = [];
});
