// The Save dialog. It says what each format would lose, and asks before it makes a very large file.

import { showError, showNotice } from "./alerts.js";
import { closeDialog, openDialog } from "./dialogs.js";
import { button, byId, caption, element } from "./dom.js";
import { mustPlaceFirst } from "./floating.js";
import { pause, stop } from "./playback.js";
import { ask, status, whenIdle, whenIdleOrBusy } from "./session.js";

const MEGABYTE = 1_000_000;
/** Pattern files are seldom this large, and making this much takes only a second or two. */
const LARGEST_UNASKED_BYTES = 20 * MEGABYTE;
/** File systems allow 255 bytes for a name, and a character may take four. */
const MOST_NAME_CHARACTERS = 60;
/** The browser has surely begun to write the file after this long, and our copy can go. */
const KEEP_FILE_MILLISECONDS = 60_000;

/** A token for the file that is being made, or null. Cancelling takes it away. */
let making = null;
/** Ends the wait for an answer to the question about a large file. */
let endQuestion = null;

/** Return a name for the file, from the letters and digits of the document's name in any script. */
function fileName(suffix) {
  const words = status.name.match(/[\p{L}\p{N}_][\p{L}\p{M}\p{N}_]*/gu) ?? ["pattern"];
  return [...words.join("-")].slice(0, MOST_NAME_CHARACTERS).join("") + suffix;
}

/** Show how far a file has got in the place of the formats, or for null show the formats again. */
function showProgress(text, isQuestion = false) {
  byId("formats").hidden = text !== null;
  byId("making").hidden = text === null;
  byId("progress").textContent = text ?? "";
  byId("go-on").hidden = !isQuestion;
}

function stopMaking() {
  making = null;
  endQuestion?.();
  showProgress(null);
}

function megabytes(bytes) {
  return `${Math.round(bytes / MEGABYTE)} MB`;
}

/** Ask whether a file that is already large should be finished, and wait until the user goes on or cancels. */
function askToGoOn(format, bytes) {
  const advice = format.name === "mc" ? "" : " A macrocell file is usually far smaller.";
  showProgress(`This file has reached ${megabytes(bytes)}, and may grow to 1 GB.${advice}`, true);
  byId("stop-making").focus();
  return new Promise((resolve) => {
    endQuestion = resolve;
  });
}

/** Fetch a file piece by piece. The result is a Blob, or null if the user cancels. */
async function makeFile(format) {
  const token = Symbol("making");
  making = token;
  const pieces = [];
  let bytes = 0;
  let hasAsked = false;
  while (making === token) {
    showProgress(`Making the file… ${megabytes(bytes)}`);
    const reply = await ask("download", { format: format.name, piece: pieces.length });
    pieces.push(new Blob([reply.data]));
    bytes += reply.data.length;
    if (making === token && reply.is_last) {
      return new Blob(pieces, { type: "application/octet-stream" });
    }
    if (making === token && bytes > LARGEST_UNASKED_BYTES && !hasAsked) {
      hasAsked = true;
      await askToGoOn(format, bytes);
    }
  }
  return null;
}

/** Make a file and hand it to the browser as a download. */
async function save(format) {
  const file = await makeFile(format);
  if (!file) {
    return;
  }
  const href = URL.createObjectURL(file);
  const download = fileName(format.suffix);
  closeDialog();
  element("a", "", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_FILE_MILLISECONDS);
  const sentences = [];
  if (format.losses.length > 0) {
    sentences.push(`${download} does not hold the ${format.losses.join(", ")}.`);
  }
  if (format.trouble) {
    sentences.push(`${format.trouble}.`);
  }
  showNotice(sentences.join(" "));
}

function failed(error) {
  stopMaking();
  showError(error);
}

/** Return the lines that say how well a format would hold the pattern. */
function verdictOf(format) {
  if (format.refusal) {
    return [format.refusal];
  }
  const kept = format.losses.length > 0 ? `Loses the ${format.losses.join(", ")}` : "Keeps everything";
  return format.trouble ? [kept, format.trouble] : [kept];
}

function rowOf(format) {
  const words = caption(format.title, verdictOf(format));
  const properties = { disabled: Boolean(format.refusal), value: format.name };
  const choice = button(words, () => save(format).catch(failed), properties);
  return element("li", choice);
}

/** Open the dialog, for the generation that is on show. */
export async function openSave() {
  if (mustPlaceFirst("save")) {
    return;
  }
  pause();
  await whenIdleOrBusy();
  stop();
  await whenIdle();
  byId("formats").replaceChildren(...(await ask("formats")).map(rowOf));
  showProgress(null);
  openDialog("saving");
  byId("formats").querySelector("button").focus();
}

byId("go-on").addEventListener("click", () => endQuestion());
byId("stop-making").addEventListener("click", stopMaking);
byId("saving").addEventListener("close", stopMaking);
