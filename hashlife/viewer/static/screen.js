// The canvas. It redraws the last frame at once wherever the camera has moved, and asks for a new one.

import { post } from "./api.js";

const LEAST_RULED_ZOOM = 2.6;

const theme = (name) => getComputedStyle(document.body).getPropertyValue(name).trim();
const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
const mix = (from, to, share) => from.map((value, k) => value + (to[k] - value) * share);

function lifePalette() {
  const [paper, haze, cell] = ["--paper", "--haze", "--cell"].map((name) => channels(theme(name)));
  return Array.from({ length: 256 }, (_, k) => (k < 128 ? mix(paper, haze, k / 128) : mix(haze, cell, (k - 128) / 127)));
}

export class Screen {
  stroke = null; // Cells being drawn, which the server does not have yet.
  #state = null;
  #frame = null;
  #buffer = document.createElement("canvas");
  #fetching = null;
  #isStale = false;

  constructor(canvas, camera, onError) {
    Object.assign(this, { canvas, camera, onError });
    camera.size = [canvas.clientWidth, canvas.clientHeight];
    new ResizeObserver(() => (this.paint(), this.refresh())).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.show(this.#state));
  }

  show(state) {
    if (state.kind !== this.#state?.kind) this.#frame = null;
    this.#state = state;
    this.palette = state.palette ?? lifePalette();
    this.camera.furthest = -state.levels[1];
    return this.refresh();
  }

  // Resolves once a frame asked for after this call is on the canvas.
  refresh() {
    if (!this.#state) return null;
    this.#isStale = true;
    this.#fetching ??= this.#catchUp();
    return this.#fetching;
  }

  async #catchUp() {
    while (this.#isStale) {
      this.#isStale = false;
      await this.#fetchFrame().catch(this.onError);
    }
    this.#fetching = null;
  }

  async #fetchFrame() {
    const { camera, palette } = this;
    const level = Math.max(Math.ceil(-camera.zoom), this.#state.levels[0]);
    const corner = camera.blockAt([0, 0], level);
    const size = camera.size.map((side) => Math.ceil(side / 2 ** (camera.zoom + level)) + 1);
    const shades = new Uint8Array(await (await post("frame", { level, window: [...corner, ...size] })).arrayBuffer());
    const colours = new Uint32Array(Uint8Array.from(palette.flatMap((colour) => [...colour, 255])).buffer);
    const image = new ImageData(...size);
    const pixels = new Uint32Array(image.data.buffer);
    for (let k = 0; k < shades.length; k++) pixels[k] = colours[shades[k]];
    [this.#buffer.width, this.#buffer.height] = size;
    this.#buffer.getContext("2d").putImageData(image, 0, 0);
    this.#frame = { level, corner, size, shades };
    this.paint();
  }

  isAlive(cell) {
    if (this.#frame?.level !== 0) return false;
    const [x, y] = cell.map((value, axis) => Number(value - this.#frame.corner[axis]));
    return this.#frame.shades[y * this.#frame.size[0] + x] > 0;
  }

  paint() {
    const { canvas, camera } = this;
    camera.size = [canvas.clientWidth, canvas.clientHeight];
    if (!this.#state) return;
    const fine = camera.size.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== fine[0] || canvas.height !== fine[1]) [canvas.width, canvas.height] = fine;
    const pen = canvas.getContext("2d", { alpha: false });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.fillStyle = `rgb(${this.palette[0]})`;
    pen.fillRect(0, 0, ...camera.size);
    if (this.#frame) {
      const { level, corner, size } = this.#frame;
      const block = 2 ** (camera.zoom + level);
      pen.imageSmoothingEnabled = level !== 0 || block < 2;
      pen.drawImage(this.#buffer, ...camera.pixelOf(corner, level), size[0] * block, size[1] * block);
    }
    const side = 2 ** camera.zoom;
    pen.fillStyle = `rgb(${this.palette[this.stroke?.alive ? 255 : 0]})`;
    for (const cell of this.stroke?.cells ?? []) pen.fillRect(...camera.pixelOf(cell), side, side);
    if (this.#state.levels[0] === 0 && camera.zoom >= LEAST_RULED_ZOOM) this.#rule(pen, side);
    if (this.#state.grid) this.#outline(pen, this.#state.grid);
  }

  #rule(pen, side) {
    const [width, height] = this.camera.size;
    const [left, top] = this.camera.pixelOf(this.camera.blockAt([0, 0]));
    pen.fillStyle = this.#state.palette ? `rgb(${this.palette[1]})` : theme("--grid");
    for (let x = left; x < width; x += side) pen.fillRect(Math.round(x), 0, 1, height);
    for (let y = top; y < height; y += side) pen.fillRect(0, Math.round(y), width, 1);
  }

  #outline(pen, [x, y, width, height]) {
    const [first, last] = [[x, y], [x + width, y + height]].map((cell) => this.camera.pixelOf(cell.map(BigInt)));
    const [left, right] = width ? [first[0], last[0]] : [-9, this.camera.size[0] + 9];
    const [top, bottom] = height ? [first[1], last[1]] : [-9, this.camera.size[1] + 9];
    pen.strokeStyle = theme("--accent");
    pen.strokeRect(left, top, right - left, bottom - top);
  }
}
