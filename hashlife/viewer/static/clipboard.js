// The clipboard holds RLE. Files and text also come in by dropping.

import { showError, showNotice } from "./alerts.js";
import { bigs } from "./boxes.js";
import { load, switchTo, unmark } from "./documents.js";
import { byId } from "./dom.js";
import { eraseFloating, mustFinishMoveFirst, startFloating } from "./floating.js";
import { marks } from "./marks.js";
import { fit } from "./navigation.js";
import { inTurn } from "./order.js";
import { pause } from "./playback.js";
import { edit } from "./selection.js";
import { act, ask, status, whenIdleOrBusy } from "./session.js";

/** The server has the same limit. Checking here spares an upload that would be refused. */
const LARGEST_UPLOAD = 64 << 20;
const HINT_FOR_MOUSE = "Click where it should go, or move it by dragging or with the arrows and then press Place.";
const HINT_FOR_TOUCH = "Tap or drag to move it, and then press Place.";

/** The text that was last copied, for browsers that keep the clipboard from the page. */
let lastCopied = null;

/** Tell whether a file or a Blob may be uploaded, and show an error if it may not. */
function isSmallEnough(data) {
  if (data.size > LARGEST_UPLOAD) {
    showError(new Error("the page takes at most 64M; open larger files with `hashlife view FILE`"));
    return false;
  }
  return true;
}

async function openFile(file) {
  if (isSmallEnough(file)) {
    await load("open", { data: file });
  }
}

/** Return the RLE of the floating cells, or else of the selection, or else of the whole pattern. */
async function fetchText() {
  await whenIdleOrBusy();
  const reply = await ask("copy", {
    selection: marks.selection,
    is_piece: marks.isPiece,
    is_floating: marks.floating !== null,
  });
  lastCopied = new TextDecoder().decode(reply.data);
  return lastCopied;
}

/**
 * Put text on the clipboard, and tell whether the browser allowed it. Safari allows it only if the writing begins
 * within the key press, so this takes a promise of the text.
 */
async function writeToClipboard(promisedText) {
  try {
    if (typeof ClipboardItem === "undefined") {
      await navigator.clipboard.writeText(await promisedText);
    } else {
      const blob = promisedText.then((text) => new Blob([text], { type: "text/plain" }));
      blob.catch(() => null); // Our caller shows the error, and some browsers never look at this promise.
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    }
    return true;
  } catch {
    return false;
  }
}

/** Copy a promised text and say how that went. If there was nothing to copy, this throws the server's refusal. */
async function copyText(promisedText) {
  const writing = writeToClipboard(promisedText);
  await promisedText;
  showNotice((await writing) ? "Copied as RLE." : "The browser keeps the clipboard closed. The Paste button works.");
}

/** Copy the floating cells, or else the selection, or else the whole pattern. */
export function copy() {
  pause();
  return copyText(inTurn(fetchText));
}

/** Copy, and then erase what was copied. */
export async function cut() {
  pause();
  const promisedText = inTurn(fetchText);
  const erasing = inTurn(async () => {
    await promisedText;
    if (marks.floating) {
      await eraseFloating({ is_cut: true }, { isAutomatic: true });
    } else {
      await edit("erase", { is_cut: true }, { isAutomatic: true });
    }
  });
  await Promise.all([copyText(promisedText), erasing]);
}

/** Carry out an action that lets a pattern float. The server opens it instead if the rule lacks its states. */
export async function float(name, message) {
  if (mustFinishMoveFirst("add others")) {
    return;
  }
  const reply = await act(name, message);
  if (!reply) {
    return;
  }
  if (!reply.box) {
    unmark();
    await fit();
    return;
  }
  if (!reply.notice) {
    showNotice(matchMedia("(pointer: coarse)").matches ? HINT_FOR_TOUCH : HINT_FOR_MOUSE);
  }
  await startFloating(bigs(reply.box));
}

/** Let text float. In a document that has not been used yet it is opened instead, with its rule and notes. */
async function pasteText(text) {
  const data = new Blob([text]);
  if (!isSmallEnough(data)) {
    return;
  }
  if (status.kind !== "life") {
    await switchTo("life");
  }
  await whenIdleOrBusy();
  if (status.is_empty && status.is_unused) {
    await load("open_text", { data });
  } else {
    await float("paste", { data });
  }
}

/** Paste for the button. A browser may refuse that, unlike its own paste event. */
export async function paste() {
  let text = lastCopied;
  try {
    text = await navigator.clipboard.readText();
  } catch {
    // What was copied here is still at hand.
  }
  if (text) {
    await inTurn(() => pasteText(text));
  } else {
    showNotice("Press Ctrl+V to paste.");
  }
}

/** Take the file or the text of the browser's paste event. */
export function takePaste(clipboardData) {
  const file = clipboardData.files[0];
  const text = clipboardData.getData("text");
  return inTurn(() => (file ? openFile(file) : pasteText(text)));
}

addEventListener("dragover", (event) => event.preventDefault());

addEventListener("drop", (event) => {
  event.preventDefault();
  const file = event.dataTransfer.files[0];
  const data = new Blob([event.dataTransfer.getData("text")]);
  if (file) {
    inTurn(() => openFile(file));
  } else if (isSmallEnough(data)) {
    inTurn(() => load("open_text", { data }));
  }
});

byId("file").addEventListener("change", (event) => {
  const file = event.target.files[0];
  event.target.value = ""; // Or else choosing the same file again would not count as a change.
  if (file) {
    inTurn(() => openFile(file));
  }
});
