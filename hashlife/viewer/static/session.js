// This tab's line to its document on the server: the latest state, and a queue of actions.

import { dismiss, showError, showNotice } from "./alerts.js";
import { encode, post, read } from "./api.js";
import { byId } from "./dom.js";

const BUSY_MILLISECONDS = 300;

export let state = null;
const watchers = [];
let key = null;
let serial = 0;
let queue = Promise.resolve();
let cancelling = null;
let unanswered = 0;

export const onState = (watcher) => watchers.push(watcher);
export const isBusy = () => !byId("busy").hidden;
export const send = (path, message) => post(`tabs/${key}/${path}`, message);
export const ask = async (path, message) => read(await send(path, message));
export const whenIdle = () => queue;

function setState(next) {
  const before = state;
  state = next;
  if (location.hash !== `#${state.document}`) history.replaceState(null, "", `#${state.document}`);
  for (const watcher of watchers) watcher(state, before);
}

// The key is in session storage only between one page and the next, so a duplicated tab cannot inherit it.
export async function attach(currentViews) {
  const left = JSON.parse(sessionStorage.getItem("left")) ?? {};
  sessionStorage.removeItem("left");
  const name = location.hash.match(/^#([0-9a-f]{16})$/)?.[1];
  const tab = await read(await post("tabs", { document: name, key: left.key }));
  ({ key, serial } = tab);
  addEventListener("pagehide", () => {
    sessionStorage.setItem("left", encode({ key, views: currentViews() }));
    navigator.sendBeacon(`tabs/${key}/leave`, encode({ views: currentViews() }));
  });
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  setState(await ask("state"));
  return { ...tab, views: { ...tab.views, ...(tab.is_new ? {} : left.views) } };
}

// Actions go one at a time, in order. Each resolves to the reply, or to null after showing the error.
// Those that the page makes by itself, such as the steps of playing, leave an earlier error on show.
export function act(name, message, { isAutomatic = false } = {}) {
  const path = `act/${name}/${++serial}`;
  if (!isAutomatic) dismiss();
  unanswered += Number(!isAutomatic);
  queue = queue.then(async () => {
    await cancelling;
    const slow = setTimeout(() => (byId("busy").hidden = false), BUSY_MILLISECONDS);
    const reply = await ask(path, message).catch(showError);
    const next = reply?.state ?? (await ask("state").catch(() => state));
    unanswered -= Number(!isAutomatic);
    clearTimeout(slow);
    if (isBusy()) byId("busy").hidden = true;
    setState(next);
    if (reply?.notice) showNotice(reply.notice);
    return reply;
  });
  return queue;
}

// It ends the long action that is running and those that wait, but never an edit.
export function cancel() {
  cancelling = send("cancel", { serial }).catch(showError);
}

// Edits that wait behind a long step exist only here.
addEventListener("beforeunload", (event) => isBusy() && unanswered > 1 && event.preventDefault());

// Writing happens after the reply, so its failure has to be asked for.
setInterval(async () => {
  const fault = key && !document.hidden && (await ask("fault").catch(() => null));
  byId("fault").hidden = !fault;
  byId("fault").textContent = fault ? `Your work is not being kept, so use Save. ${fault}` : "";
}, 2000);
