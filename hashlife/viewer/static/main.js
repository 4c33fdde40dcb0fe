// Wires the controls to the server.

import { post } from "./api.js";
import { Camera } from "./camera.js";
import { openCatalog } from "./catalog.js";
import { byId, element, number, showError, showFindings, showState } from "./panel.js";
import { watchPointers } from "./pointers.js";
import { Screen } from "./screen.js";

const LARGEST_UPLOAD = 64 << 20;
const FRAMES_A_SECOND = [2, 6, 15, 50];
const FIRST_SPEEDS = { life: 0, ant: 3, worm: 0, polygon: -2 };

const camera = new Camera();
const screen = new Screen(byId("canvas"), camera, showError);
let state = null;
let playing = null; // A token for the present run of play.
let isFollowing = false; // Whether the camera widens by itself, as it does until it is moved.
let queue = Promise.resolve();

// Actions go one at a time, in order. Each resolves to the reply, or to null after showing the error.
function act(name, message) {
  queue = queue.then(async () => {
    const slow = setTimeout(() => (byId("busy").hidden = false), 300);
    const ask = async (...request) => (await post(...request)).json();
    const reply = await ask(`act/${name}`, message).catch((error) => showError(error) ?? null);
    state = reply ?? (await ask("act/state").catch(() => state));
    clearTimeout(slow);
    byId("busy").hidden = true;
    if (reply) showError(null);
    else pause();
    showState(state);
    return reply;
  });
  return queue;
}

async function fit({ whole = false, onlyIfLost = false } = {}) {
  const box = (await act("box", { whole }))?.box.map(BigInt);
  if (box && !(onlyIfLost && camera.holds(box))) camera.show(box);
  isFollowing = state.kind !== "life";
  showPlace();
  await screen.show(state);
}

async function update(name, message) {
  const reply = await act(name, message);
  await (reply && isFollowing ? fit({ onlyIfLost: true }) : screen.show(state));
  return reply;
}

async function edit(name, message) {
  const reply = await update(name, message);
  if (reply) showFindings(null);
  return reply;
}

// Whatever is running gives way to a new pattern.
async function replace(name, message) {
  stop();
  byId("canvas").focus();
  if (!(await act(name, message))) return;
  showFindings(null);
  screen.show(state);
  await fit();
}

const exponent = () => Number(byId("speed").value);
const stride = () => 1n << BigInt(Math.max(exponent(), 0));
const rate = () => FRAMES_A_SECOND[Math.min(exponent(), 0) + 3];

function setSpeed(value) {
  byId("speed").value = value;
  const perFrame = exponent() < 14 ? number(stride()) : `2^${exponent()}`;
  byId("pace").textContent = exponent() < 0 ? `${rate()} a second` : `${perFrame} a frame`;
}

function pause() {
  playing = null;
  byId("play").textContent = "Play";
}

// Later actions wait for the cancel to arrive, or it might catch one of them instead.
function stop() {
  pause();
  queue = Promise.all([queue, post("cancel").catch(showError)]);
}

async function play() {
  const run = (playing = {});
  byId("play").textContent = "Pause";
  while (playing === run) {
    const [due, before] = [performance.now() + 1000 / rate(), state.time];
    await update("step", { by: stride() });
    if (state.time === before && playing === run) pause();
    await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
  }
}

const canDraw = () => state?.kind === "life" && byId("pen").ariaPressed === "true" && camera.zoom >= 1;

function showPlace(pixel) {
  const power = Math.abs(camera.zoom);
  const ratio = power < 30 ? number(Math.round(2 ** power)) : `2^${Math.round(power)}`;
  const cell = pixel && state?.kind !== "worm" ? ` \u00b7 x ${camera.blockAt(pixel).map(number).join("  y ")}` : "";
  byId("place").textContent = (camera.zoom < 0 ? `1:${ratio}` : `${ratio}:1`) + cell;
  byId("canvas").classList.toggle("drawing", canDraw());
}

function cameraMoved() {
  isFollowing = false;
  screen.paint();
  showPlace();
  screen.refresh();
}

const moving = (change) => () => (change(), cameraMoved());

function open(blob) {
  if (blob.size <= LARGEST_UPLOAD) return replace("open", blob);
  return showError(new Error("the page takes at most 64M; open larger files with `hashlife view FILE`"));
}

async function save(format) {
  const href = URL.createObjectURL(await (await post("export", { format })).blob());
  element("a", "", { href, download: `${state.name.replace(/[^\w-]+/g, "-") || "pattern"}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

let fittedView = null;
const view = () => `${camera.centre} ${camera.zoom}`;

const clicks = {
  play: () => (playing ? stop() : play()),
  step: () => (pause(), update("step", { by: stride() })),
  back: () => (pause(), update("step", { by: -stride() })),
  cancel: stop,
  closer: moving(() => camera.zoomBy(1)),
  further: moving(() => camera.zoomBy(-1)),
  fit: async () => {
    const whole = view() === fittedView;
    await fit({ whole });
    fittedView = whole ? null : view();
  },
  pen: () => ((byId("pen").ariaPressed = String(byId("pen").ariaPressed !== "true")), showPlace()),
  random: () => {
    if (state.kind !== "life") return replace("fill");
    const [from, to] = [0.2, 0.8].map((share) => camera.blockAt(camera.size.map((side) => side * share)));
    return edit("fill", { box: [...from, to[0] - from[0], to[1] - from[1]] });
  },
  clear: () => (stop(), edit("clear")),
  undo: () => (stop(), edit("undo")),
  browse: () => openCatalog((name) => replace("pick", { name })),
  open: () => byId("file").click(),
  examine: async () => (pause(), showFindings((await act("examine"))?.found)),
  error: () => showError(null),
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);

const changes = {
  kind: (input) => (setSpeed(FIRST_SPEEDS[input.value]), replace("switch", { kind: input.value })),
  rule: (input) => (input.blur(), (state.kind === "life" ? edit : replace)("rule", { rule: input.value })),
  file: (input) => (open(input.files[0]), (input.value = "")),
  save: (input) => (save(input.value).catch(showError), (input.value = "")),
  goto: (input) => {
    const time = input.value;
    input.value = "";
    byId("canvas").focus();
    stop();
    update("go", { time });
  },
};
for (const [id, action] of Object.entries(changes)) byId(id).addEventListener("change", (event) => action(event.target));
byId("speed").addEventListener("input", () => setSpeed(exponent()));

const keys = {
  " ": clicks.play, n: clicks.step, b: clicks.back, f: clicks.fit, d: clicks.pen, Escape: stop,
  "+": clicks.closer, "=": clicks.closer, "-": clicks.further,
  "[": () => setSpeed(exponent() - 1), "]": () => setSpeed(exponent() + 1),
  ArrowLeft: moving(() => camera.pan([80, 0])), ArrowRight: moving(() => camera.pan([-80, 0])),
  ArrowUp: moving(() => camera.pan([0, 80])), ArrowDown: moving(() => camera.pan([0, -80])),
};

const isTyping = (event) => byId("catalog").open || event.target.matches?.("input:not([type=range]), select");

addEventListener("keydown", (event) => {
  const isForControl = event.target.matches(event.key === " " ? ":focus-visible:not(canvas)" : "[type=range]");
  if (isTyping(event) || event.altKey || (isForControl && /^( |Arrow)/.test(event.key))) return;
  const action = event.ctrlKey || event.metaKey ? event.key === "z" && clicks.undo : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("paste", (event) => {
  if (!isTyping(event)) open(event.clipboardData.files[0] ?? new Blob([event.clipboardData.getData("text")]));
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0] ?? new Blob([event.dataTransfer.getData("text")]));
});

watchPointers(screen, { canDraw, onStroke: (stroke) => edit("draw", stroke), onMove: cameraMoved, onHover: showPlace });
setSpeed(0);
stop();
await fit();
