// The population at the generations that have been shown, since the last edit.

import { byId, darkness, set, setText, theme } from "./dom.js";
import { number } from "./numbers.js";
import { clockOf } from "./panel.js";
import { onState, state } from "./session.js";

const MOST_POINTS = 600;
const MOST_DOTS = 30; // Dots show that the line between them is not data.
const REST_MILLISECONDS = 200;
let points = []; // [time, count], as BigInts.
let waiting = null;

const share = (value, least, most) => (most > least ? Number(((value - least) << 16n) / (most - least)) / 65536 : 0.5);

function draw() {
  waiting = null;
  set(byId("chart"), "hidden", points.length < 2);
  const canvas = byId("curve");
  if (points.length < 2 || !canvas.clientWidth) return;
  const counts = points.map(([, count]) => count);
  const [least, most] = [counts.reduce((a, b) => (a < b ? a : b)), counts.reduce((a, b) => (a > b ? a : b))];
  const [first, last, width, height] = [points[0][0], points.at(-1)[0], canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const ink = theme("--accent");
  const pen = Object.assign(canvas.getContext("2d"), {
    fillStyle: ink,
    strokeStyle: ink,
    lineWidth: 1.5,
    lineJoin: "round",
  });
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const [time, count] of points) {
    const [x, y] = [2 + (width - 4) * share(time, first, last), 2 + (height - 4) * (1 - share(count, least, most))];
    pen.lineTo(x, y);
    if (points.length <= MOST_DOTS) pen.fillRect(x - 2, y - 2, 4, 4);
  }
  pen.stroke();
  const span = (from, to) => `${number(from, 7)} to ${number(to, 7)}`;
  setText(
    byId("span"),
    `${state.kind === "life" ? "Population" : "Cells"} ${span(least, most)}\n${clockOf(state.kind)}s ${span(first, last)}`,
  );
}

const redraw = () => (waiting ??= setTimeout(draw, REST_MILLISECONDS));

onState((now, before) => {
  const [time, count] = [BigInt(now.time), now.facts.Population ?? now.facts.Cells];
  if (["kind", "rule", "start"].some((key) => now[key] !== before?.[key])) points = [];
  while (points.length && points.at(-1)[0] >= time) points.pop();
  if (count) points.push([time, BigInt(count)]);
  if (points.length > MOST_POINTS) points.shift();
  redraw();
});
new ResizeObserver(redraw).observe(byId("curve"));
darkness.addEventListener("change", redraw);
