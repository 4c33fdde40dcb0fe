// What Analyse proves, and the objects and copies that are highlighted.

import { showNotice } from "./alerts.js";
import { bigs, padded } from "./boxes.js";
import { camera } from "./camera.js";
import { button, byId, element, setWrappingText } from "./dom.js";
import { mustPlaceFirst } from "./floating.js";
import { unfold } from "./layout.js";
import { marks } from "./marks.js";
import { moved } from "./navigation.js";
import { counted, number } from "./numbers.js";
import { stop } from "./playback.js";
import { paint, refresh } from "./screen.js";
import { act, onStatus } from "./session.js";

/** An object is shown with this many cells around it, so that its neighbours can be seen too. */
const AROUND_OBJECT = 12n;

/** Make a row of the census. Each click on its name goes on to the next such object, at the time `settledAt`. */
function censusRow([apgcode, name, count], settledAt) {
  let visits = 0;

  async function visit() {
    if (mustPlaceFirst("go to an object")) {
      return;
    }
    stop();
    const reply = await act("locate", { apgcode, time: settledAt });
    if (!reply) {
      await refresh();
      return;
    }
    const index = visits % reply.boxes.length;
    visits += 1;
    marks.highlights = reply.boxes.map(bigs);
    camera.show(padded(marks.highlights[index], AROUND_OBJECT));
    showNotice(`${name}: ${index + 1} of ${number(reply.boxes.length)}`);
    await moved();
  }

  return [element("dt", button(name, visit, { className: "link", title: "Go there" })), element("dd", number(count))];
}

/** Return a few words that say what the pattern is. Only a pattern that has yet to settle leads with its lifespan. */
function headlineOf(found) {
  if (found.kind === "unknown") {
    return "Undecided";
  }
  if (found.lifespan !== null && found.lifespan !== "0") {
    return found.kind === "dies"
      ? `Dies after ${counted(found.lifespan, "generation")}`
      : `Lifespan ${number(found.lifespan)}`;
  }
  if (found.kind === "settles" && found.lifespan === "0") {
    return "Objects moving apart";
  }
  const words = [found.kind[0].toUpperCase() + found.kind.slice(1)];
  if (found.speed) {
    words.push(found.speed);
  }
  if (found.period !== null && found.period !== "1") {
    words.push(`period ${number(found.period)}`);
  }
  if (!found.is_proved) {
    words.push("not proved");
  }
  return words.join(", ");
}

function showFindings(found) {
  const from = found.from === "0" ? "" : `, from generation ${number(found.from)}`;
  const hasChanged = found.final_population !== null && found.lifespan !== "0";
  const settledAt = BigInt(found.from) + BigInt(found.lifespan ?? 0);
  setWrappingText(byId("headline"), headlineOf(found) + from);
  setWrappingText(byId("class"), found.description);
  setWrappingText(byId("final"), hasChanged ? `Final population ${number(found.final_population)}` : "");
  byId("census").replaceChildren(...found.census.flatMap((row) => censusRow(row, settledAt)));
  byId("found").hidden = false;
  byId("found").open = true;
  unfold("panel", true);
  byId("found").scrollIntoView({ block: "nearest" });
}

/** Have the server prove what the pattern is, as it was loaded or last edited, and show that in the panel. */
export async function examine() {
  if (mustPlaceFirst("analyse the pattern")) {
    return;
  }
  stop();
  const reply = await act("examine");
  if (reply) {
    showFindings(reply.found);
  }
}

/** Highlight every copy of the selection. */
export async function highlightCopies() {
  if (mustPlaceFirst("look for copies")) {
    return;
  }
  if (!marks.selection) {
    showNotice("Select an object first.");
    return;
  }
  stop();
  const reply = await act("copies", { view: camera.boxOf() });
  if (!reply) {
    return;
  }
  marks.highlights = reply.boxes.map(bigs);
  const areAllMarked = reply.count === String(reply.boxes.length);
  const marked = areAllMarked ? "" : `; ${number(reply.boxes.length)} in view are marked`;
  showNotice(`${counted(reply.count, "copy", "copies")}, in any phase and orientation${marked}.`);
  paint();
}

onStatus((now, before) => {
  if (now.start !== before?.start) {
    byId("found").hidden = true;
  }
  if (now.start !== before?.start || now.time !== before.time) {
    marks.highlights = [];
  }
});
