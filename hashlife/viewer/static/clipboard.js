// The clipboard holds RLE. Files and text also come in by dropping.

import { showError, showNotice } from "./alerts.js";
import { bigs } from "./boxes.js";
import { load, switchTo } from "./documents.js";
import { fit } from "./navigation.js";
import { stop, update } from "./playback.js";
import { marks } from "./screen.js";
import { inTurn, selectionOrAll, startFloating } from "./selection.js";
import { act, send, state, whenIdle } from "./session.js";

const LARGEST_UPLOAD = 64 << 20;
let copied = null; // For browsers that keep the clipboard from the page.

function isSmallEnough(blob) {
  const refusal = new Error("the page takes at most 64M; open larger files with `hashlife view FILE`");
  return blob.size <= LARGEST_UPLOAD || showError(refusal);
}

export const openFile = (file) => isSmallEnough(file) && load("open", file);

const textOfSelection = inTurn(async () => {
  await whenIdle();
  const box = await selectionOrAll();
  return { box, rle: (copied = await (await send("copy", { box })).text()) };
});

// The write must begin within the key press, so it is given a promise of the text.
export async function copy() {
  stop();
  const text = textOfSelection();
  const blob = text.then(({ rle }) => new Blob([rle], { type: "text/plain" }));
  const write = async () => navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  const isWritten = write().then(
    () => true,
    () => false,
  );
  if (!(await blob.catch(showError))) return null;
  showNotice((await isWritten) ? "Copied as RLE." : "The browser keeps the clipboard closed. The Paste button works.");
  return (await text).box;
}

export async function cut() {
  const box = !marks.floating && (await copy());
  if (box) await update("erase", { box }, { isAutomatic: true });
}

export async function float(name, message) {
  const reply = await act(name, message);
  if (reply?.box) startFloating(bigs(reply.box));
  else if (reply) await fit();
}

// On an empty grid a pattern is opened, with its rule and notes, unless it was cut from here.
async function pasteText(text) {
  const blob = new Blob([text]);
  if (!isSmallEnough(blob)) return;
  if (state.kind !== "life") await switchTo("life");
  await whenIdle();
  await (state.is_empty && text.replaceAll("\r", "") !== copied ? load("open_text", blob) : float("paste", blob));
}

export async function paste() {
  const text = await (async () => navigator.clipboard.readText())().catch(() => copied);
  if (text) await pasteText(text);
  else showNotice("Press Ctrl+V to paste.");
}

export const takePaste = (data) => (data.files[0] ? openFile(data.files[0]) : pasteText(data.getData("text")));

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const [file, text] = [event.dataTransfer.files[0], new Blob([event.dataTransfer.getData("text")])];
  event.preventDefault();
  if (file) openFile(file);
  else if (isSmallEnough(text)) load("open_text", text);
});
