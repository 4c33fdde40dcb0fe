// An error stays until it is dismissed or the user does something else. A notice fades by itself.

import { byId } from "./dom.js";

const NOTICE_MILLISECONDS = 9000;
let fading = null;

export function showError(error) {
  if (error?.cancelled) return null;
  const place = document.querySelector("dialog[open] .error") ?? byId("error");
  for (const other of document.querySelectorAll(".error")) other.hidden = true;
  place.textContent = error?.message ?? "";
  place.hidden = !error;
  return null;
}

export function showNotice(text) {
  clearTimeout(fading);
  byId("notice").textContent = text ?? "";
  byId("notice").hidden = !text;
  if (text) fading = setTimeout(showNotice, NOTICE_MILLISECONDS);
}

export const dismiss = () => (showError(null), showNotice(null));
byId("error").addEventListener("click", dismiss);
