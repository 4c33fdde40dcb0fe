// The chart of the population at the generations that have been shown since the last edit.

import { byId, darkness, setText, setVisible, theme } from "./dom.js";
import { number } from "./numbers.js";
import { clockOf } from "./panel.js";
import { onStatus, status } from "./session.js";
import { throttled } from "./throttle.js";

/** This is about two points to a pixel of the chart. */
const MOST_POINTS = 600;
/** The curves of this many edits are remembered, which is more than anyone undoes to look at a chart. */
const MOST_CURVES = 100;
/** So few points are also drawn as dots, which shows that the line between them is not data. */
const MOST_DOTS = 30;
/** The chart is drawn at most this often, so that it does not slow playing. */
const REST_MILLISECONDS = 200;
/** The dots need this many pixels between the curve and the chart's edges. */
const MARGIN = 4;
const SHARE_STEPS = 65536;

const canvas = byId("curve");
/** The curve of each start, the last used at the end. A curve is a list of { time, count }, in order of time. */
const curves = new Map();

/** Return how far a BigInt lies from `least` towards `most`, from 0 to 1. */
function shareOf(value, least, most) {
  if (most === least) {
    return 0.5;
  }
  return Number(((value - least) * BigInt(SHARE_STEPS)) / (most - least)) / SHARE_STEPS;
}

/** Return the first and last time of a curve, and its least and greatest count. */
function rangesOf(curve) {
  const counts = curve.map((point) => point.count).sort((one, other) => Number(one - other));
  return { first: curve[0].time, last: curve.at(-1).time, least: counts[0], most: counts.at(-1) };
}

/** Draw a curve. If the generation on show is not its last, a line marks where it is. */
function drawCurve(curve, { first, last, least, most }) {
  const width = canvas.clientWidth;
  const height = canvas.clientHeight;
  const xOf = (time) => MARGIN + (width - 2 * MARGIN) * shareOf(time, first, last);
  const yOf = (count) => height - MARGIN - (height - 2 * MARGIN) * shareOf(count, least, most);
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  if (BigInt(status.time) !== last) {
    pen.fillStyle = theme("--found");
    pen.fillRect(xOf(BigInt(status.time)) - 0.5, 0, 1, height);
  }
  pen.fillStyle = theme("--accent");
  pen.strokeStyle = theme("--accent");
  pen.lineWidth = 1.5;
  pen.lineJoin = "round";
  for (const { time, count } of curve) {
    pen.lineTo(xOf(time), yOf(count));
    if (curve.length <= MOST_DOTS) {
      pen.fillRect(xOf(time) - 2, yOf(count) - 2, 4, 4);
    }
  }
  pen.stroke();
}

function draw() {
  const curve = curves.get(status?.start) ?? [];
  setVisible(byId("chart"), curve.length >= 2);
  if (curve.length < 2 || canvas.clientWidth === 0) {
    return;
  }
  const ranges = rangesOf(curve);
  drawCurve(curve, ranges);
  const noun = status.kind === "life" ? "Population" : "Cells";
  const counts = `${noun} ${number(ranges.least, 7)} to ${number(ranges.most, 7)}`;
  const times = `${clockOf(status.kind)}s ${number(ranges.first, 7)} to ${number(ranges.last, 7)}`;
  setText(byId("span"), `${counts}\n${times}`);
}

const drawSoon = throttled(draw, REST_MILLISECONDS);

/** Return the curve of a start, and forget the curve that has gone unused for longest if there are too many. */
function curveOf(start) {
  const curve = curves.get(start) ?? [];
  curves.delete(start);
  curves.set(start, curve);
  if (curves.size > MOST_CURVES) {
    curves.delete(curves.keys().next().value);
  }
  return curve;
}

/**
 * Add a point to a curve. Going back keeps the later points, so Undo and Reset do not lose the run. Going forwards to a
 * new generation drops them, or else one far jump would squeeze all that is played afterwards into a corner.
 */
function addPoint(curve, point, isForwards) {
  let index = curve.length;
  while (index > 0 && curve[index - 1].time >= point.time) {
    index -= 1;
  }
  if (curve[index]?.time === point.time) {
    return;
  }
  if (isForwards) {
    curve.length = index;
  }
  curve.splice(index, 0, point);
  if (curve.length > MOST_POINTS) {
    curve.splice(index === 0 ? 1 : 0, 1); // The oldest point goes, unless it is the new one.
  }
}

onStatus((now, before) => {
  const count = now.facts.Population ?? now.facts.Cells;
  if (count !== undefined) {
    const time = BigInt(now.time);
    const isForwards = now.start === before?.start && time > BigInt(before.time);
    addPoint(curveOf(now.start), { time, count: BigInt(count) }, isForwards);
  }
  drawSoon();
});
new ResizeObserver(drawSoon).observe(canvas);
darkness.addEventListener("change", drawSoon);
