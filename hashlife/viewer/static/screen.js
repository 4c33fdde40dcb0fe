// The canvas: the cells, and over them the marks that belong to this page alone.

import { bigs } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, darkness, theme } from "./dom.js";
import { Layer } from "./layer.js";
import { onState, state } from "./session.js";

const LEAST_RULED_ZOOM = 2.6;
const LEAST_MARK = 7; // In pixels, so that what is marked can be seen from afar.

export const canvas = byId("canvas");
export const marks = {
  stroke: null, // { cells, shade }, which the server does not have yet.
  selection: null,
  floating: null, // { box, source }: where the cells being placed are, and where they were lifted.
  cursor: null, // The keyboard's cell.
  highlights: [],
  pointed: null,
};
export const cells = new Layer(paint);
export const floatingCells = new Layer(paint, { is_floating: true });
export let palette = [];
let inks = {};

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const mix = (from, to, share) => from.map((value, k) => value + (to[k] - value) * share);
const packed = (colours, alpha) =>
  new Uint32Array(Uint8Array.from(colours.flatMap((colour, k) => [...colour, alpha(k)])).buffer);

function lifePalette() {
  const [paper, haze, cell] = ["--paper", "--haze", "--cell"].map((name) => channels(theme(name)));
  return Array.from({ length: 256 }, (_, k) =>
    k < 128 ? mix(paper, haze, k / 128) : mix(haze, cell, (k - 128) / 127),
  );
}

function chooseColours() {
  palette = state.palette ?? lifePalette();
  // A rule's own colours are on a dark ground in either theme.
  inks = state.palette
    ? { grid: `rgb(${palette[1]})`, accent: "#36c4b9", found: "#ffb84d" }
    : { grid: theme("--grid"), accent: theme("--accent"), found: theme("--found") };
  cells.colours = packed(palette, () => 255);
  const tinted = state.palette ?? palette.map(() => channels(inks.accent));
  floatingCells.colours = packed(tinted, (shade) => (shade ? 220 : 0));
}

onState((now, before) => {
  if (now.kind !== before?.kind) cells.frame = null;
  if (now.kind !== before?.kind || now.rule !== before.rule || now.start !== before.start) chooseColours();
  camera.furthest = -now.levels[1];
});
darkness.addEventListener("change", () => state && (chooseColours(), refresh()));

export function measure() {
  camera.size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(side, 1));
}

export function refresh() {
  if (marks.floating) floatingCells.refresh();
  return cells.refresh();
}

// Left, top, width and height in pixels, cut down to just beyond the canvas.
function rectangleOf([x, y, width, height], margin = 0) {
  const cut = (pixel) => pixel.map((value, axis) => Math.min(Math.max(value, -99), camera.size[axis] + 99));
  const [[left, top], [right, bottom]] = [
    [x, y],
    [x + width, y + height],
  ].map((cell) => cut(camera.pixelOf(cell)));
  const [across, down] = [right - left, bottom - top].map((side) => Math.max(side + 2 * margin, LEAST_MARK));
  return [(left + right - across) / 2, (top + bottom - down) / 2, across, down];
}

function outline(pen, box, ink, { margin = 0, tint = 0, dashes = [], width = 1.5 } = {}) {
  const rectangle = rectangleOf(box, margin);
  Object.assign(pen, { fillStyle: ink, strokeStyle: ink, lineWidth: width, globalAlpha: tint });
  if (tint) pen.fillRect(...rectangle);
  pen.globalAlpha = 1;
  pen.setLineDash(dashes);
  pen.strokeRect(...rectangle);
}

function paintRuling(pen) {
  const [[width, height], side] = [camera.size, 2 ** camera.zoom];
  const [left, top] = camera.pixelOf(camera.blockAt([0, 0]));
  pen.fillStyle = inks.grid;
  for (let x = left; x < width; x += side) pen.fillRect(Math.round(x), 0, 1, height);
  for (let y = top; y < height; y += side) pen.fillRect(0, Math.round(y), width, 1);
}

function paintEdges(pen) {
  const [grid, view] = [
    bigs(state.grid),
    camera.boxOf(
      [-99, -99],
      camera.size.map((side) => side + 99),
    ),
  ];
  outline(
    pen,
    grid.map((value, k) => (grid[2 + (k % 2)] ? value : view[k])),
    inks.accent,
  );
}

function paintCells(pen) {
  const { stroke, floating } = marks;
  pen.fillStyle = `rgb(${palette[0]})`;
  pen.fillRect(0, 0, ...camera.size);
  cells.paint(pen);
  if (floating?.source) {
    pen.globalAlpha = 0.8;
    pen.fillRect(...rectangleOf(floating.source));
    pen.globalAlpha = 1;
  }
  if (floating) floatingCells.paint(pen);
  pen.fillStyle = `rgb(${palette[stroke?.shade ?? 0]})`;
  for (const cell of stroke?.cells ?? []) pen.fillRect(...camera.pixelOf(cell), 2 ** camera.zoom, 2 ** camera.zoom);
}

export function paint() {
  if (!state) return;
  const fine = camera.size.map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== fine[0] || canvas.height !== fine[1]) [canvas.width, canvas.height] = fine;
  const pen = canvas.getContext("2d", { alpha: false });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  paintCells(pen);
  if (state.levels[0] === 0 && camera.zoom >= LEAST_RULED_ZOOM) paintRuling(pen);
  if (state.grid) paintEdges(pen);
  if (state.focus && camera.zoom < 2) outline(pen, [...bigs(state.focus), 1n, 1n], "#ff4646", { margin: 5 });
  for (const box of marks.highlights) outline(pen, box, inks.found, { margin: 3, tint: 0.18 });
  if (marks.pointed) outline(pen, marks.pointed, inks.accent, { margin: 3, dashes: [2, 3] });
  if (marks.floating) outline(pen, marks.floating.box, inks.accent, { dashes: [6, 4] });
  else if (marks.selection) outline(pen, marks.selection, inks.accent, { tint: 0.14 });
  if (marks.cursor) outline(pen, [...marks.cursor, 1n, 1n], inks.found, { margin: 1, width: 2.5 });
}
