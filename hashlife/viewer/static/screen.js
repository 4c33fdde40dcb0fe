// The canvas: the cells, and over them the marks.

import { bigs, boxOfCell } from "./boxes.js";
import { camera } from "./camera.js";
import { byId, darkness, theme } from "./dom.js";
import { Layer } from "./layer.js";
import { marks } from "./marks.js";
import { onStatus, status } from "./session.js";

/** Below six pixels to a cell, the lines between cells would hide the cells. */
const LEAST_RULED_ZOOM = 2.6;
/** From four pixels to a cell, the ant can be seen without a frame around it. */
const LEAST_ZOOM_WITHOUT_FOCUS = 2;
/** An outline is at least this many pixels wide, so that what it marks can be found from afar. */
const LEAST_MARK_PIXELS = 7;
/** Outlines are cut off this far outside the canvas, since browsers draw huge rectangles badly. */
const OUTSIDE_PIXELS = 99;
const OPAQUE = 255;
/** Floating cells let the pattern show through a little. */
const FLOATING_OPACITY = 220;

export const canvas = byId("canvas");
export const cells = new Layer(nameOfMainLayer, paint);
export const floatingCells = new Layer(() => "floating", paint);
/** The red, green and blue of each shade. */
export let palette = [];
/** The colours of the ruling and the marks. */
let inks = {};

/** While cells are lifted, the pattern is shown without them. */
function nameOfMainLayer() {
  return marks.floating?.source && !marks.floating.isPlaced ? "beneath" : "pattern";
}

/** Return the red, green and blue of a colour such as "#36c4b9". */
function channelsOf(hex) {
  return [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16));
}

function mix(from, to, share) {
  return from.map((value, channel) => value + (to[channel] - value) * share);
}

/** Pack colours as the canvas packs its pixels. `opacityOf` is given each colour's shade. */
function packed(colours, opacityOf) {
  const bytes = colours.flatMap((colour, shade) => [...colour, opacityOf(shade)]);
  return new Uint32Array(Uint8Array.from(bytes).buffer);
}

/** Return the theme's palette for two states, in which a shade is the density of live cells. */
function densityPalette() {
  const paper = channelsOf(theme("--paper"));
  const haze = channelsOf(theme("--haze"));
  const cell = channelsOf(theme("--cell"));
  const sparse = Array.from({ length: 128 }, (_, step) => mix(paper, haze, step / 128));
  const dense = Array.from({ length: 128 }, (_, step) => mix(haze, cell, step / 127));
  return [...sparse, ...dense];
}

/** Work out all colours for the rule and the theme. A rule's own colours are on a dark ground in either theme. */
function chooseColours() {
  let floatingPalette = status.palette;
  if (status.palette) {
    palette = status.palette;
    inks = { ruling: `rgb(${palette[1]})`, accent: "#36c4b9", found: "#ffb84d" };
  } else {
    palette = densityPalette();
    inks = { ruling: theme("--grid"), accent: theme("--accent"), found: theme("--found") };
    floatingPalette = palette.map(() => channelsOf(inks.accent));
  }
  cells.colours = packed(palette, () => OPAQUE);
  floatingCells.colours = packed(floatingPalette, (shade) => (shade ? FLOATING_OPACITY : 0));
}

/** Tell the camera how large the canvas is. */
export function measure() {
  camera.size = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
}

/** Fetch and draw the cells anew. The promise resolves when the pattern's own have arrived. */
export function refresh() {
  if (marks.floating) {
    floatingCells.refresh();
  }
  return cells.refresh();
}

/** Return the start and the length of an outline along one axis, from the pixels of its two edges. */
function spanOf(from, to, canvasLength, margin) {
  const cut = (pixel) => Math.min(Math.max(pixel, -OUTSIDE_PIXELS), canvasLength + OUTSIDE_PIXELS);
  const length = Math.max(cut(to) - cut(from) + 2 * margin, LEAST_MARK_PIXELS);
  return [(cut(from) + cut(to) - length) / 2, length];
}

/** Draw a line around a box, `margin` pixels outside it. A `tint` above 0 also fills it, with that opacity. */
function outline(pen, box, ink, { margin = 0, tint = 0, dashes = [], lineWidth = 1.5 } = {}) {
  const edges = camera.edgesOf(box);
  const [left, width] = spanOf(edges.left, edges.right, camera.size[0], margin);
  const [top, height] = spanOf(edges.top, edges.bottom, camera.size[1], margin);
  if (tint) {
    pen.fillStyle = ink;
    pen.globalAlpha = tint;
    pen.fillRect(left, top, width, height);
    pen.globalAlpha = 1;
  }
  pen.strokeStyle = ink;
  pen.lineWidth = lineWidth;
  pen.setLineDash(dashes);
  pen.strokeRect(left, top, width, height);
}

/** Draw the lines between the cells. */
function paintRuling(pen) {
  const [width, height] = camera.size;
  const [left, top] = camera.pixelOf(camera.blockAt([0, 0]));
  const side = 2 ** camera.zoom;
  pen.fillStyle = inks.ruling;
  for (let x = left; x < width; x += side) {
    pen.fillRect(Math.round(x), 0, 1, height);
  }
  for (let y = top; y < height; y += side) {
    pen.fillRect(0, Math.round(y), width, 1);
  }
}

/** Draw the edges of a bounded grid. A side of length 0 is endless, so it is drawn to beyond the canvas. */
function paintGridEdges(pen) {
  const grid = bigs(status.grid);
  const farCorner = camera.size.map((side) => side + OUTSIDE_PIXELS);
  const beyond = camera.boxOf([-OUTSIDE_PIXELS, -OUTSIDE_PIXELS], farCorner);
  const [x, , width] = grid[2] ? grid : beyond;
  const [, y, , height] = grid[3] ? grid : beyond;
  outline(pen, [x, y, width, height], inks.accent);
}

/** Draw the pattern, the floating cells and the strokes that are on their way to the server. */
function paintCells(pen) {
  pen.fillStyle = `rgb(${palette[0]})`;
  pen.fillRect(0, 0, ...camera.size);
  cells.paint(pen);
  if (marks.floating) {
    floatingCells.paint(pen);
  }
  const side = 2 ** camera.zoom;
  for (const stroke of marks.strokes) {
    pen.fillStyle = `rgb(${palette[stroke.shade]})`;
    for (const cell of stroke.cells) {
      pen.fillRect(...camera.pixelOf(cell), side, side);
    }
  }
}

/** Draw the outlines of whatever is found, selected, floating or under the cursor. */
function paintMarks(pen) {
  for (const box of marks.highlights) {
    outline(pen, box, inks.found, { margin: 3, tint: 0.18 });
  }
  if (marks.pointed) {
    outline(pen, marks.pointed, inks.accent, { margin: 3, dashes: [2, 3] });
  }
  if (marks.floating) {
    outline(pen, marks.floating.box, inks.accent, { dashes: [6, 4] });
  } else if (marks.selection) {
    outline(pen, marks.selection, inks.accent, { tint: 0.14 });
  }
  if (marks.floating && marks.landing) {
    outline(pen, marks.landing, inks.accent, { dashes: [2, 3], lineWidth: 1 });
  }
  if (marks.cursor) {
    outline(pen, boxOfCell(marks.cursor), inks.found, { margin: 1, lineWidth: 2.5 });
  }
}

/** Draw the whole canvas from what the page already has. */
export function paint() {
  if (!status) {
    return;
  }
  const [width, height] = camera.size.map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) {
    canvas.width = width;
    canvas.height = height;
  }
  const pen = canvas.getContext("2d", { alpha: false });
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  paintCells(pen);
  const hasSquareCells = status.levels[0] === 0;
  if (hasSquareCells && camera.zoom >= LEAST_RULED_ZOOM) {
    paintRuling(pen);
  }
  if (status.grid) {
    paintGridEdges(pen);
  }
  if (status.focus && camera.zoom < LEAST_ZOOM_WITHOUT_FOCUS) {
    outline(pen, boxOfCell(bigs(status.focus)), "#ff4646", { margin: 5 });
  }
  paintMarks(pen);
}

onStatus((now, before) => {
  if (now.kind !== before?.kind) {
    cells.frame = null;
  }
  if (now.start !== before?.start) {
    chooseColours();
  }
  camera.furthest = -now.levels[1];
});

darkness.addEventListener("change", () => {
  if (status) {
    chooseColours();
    refresh();
  }
});
