// The last frame of some cells. It can be drawn at once wherever the camera has moved, while the next is fetched.

import { showError } from "./alerts.js";
import { bigs, minus, plus } from "./boxes.js";
import { camera } from "./camera.js";
import { ask, state } from "./session.js";

export class Layer {
  frame = null;
  colours = new Uint32Array(256);
  origin = [0n, 0n];
  #buffer = document.createElement("canvas");
  #image = null;
  #fetching = null;
  #isStale = false;

  constructor(onFrame, request = {}) {
    Object.assign(this, { onFrame, request });
  }

  // Resolves once a frame asked for after this call has arrived.
  refresh() {
    this.#isStale = true;
    this.#fetching ??= this.#catchUp();
    return this.#fetching;
  }

  async #catchUp() {
    while (this.#isStale) {
      this.#isStale = false;
      const { wanted } = this;
      await ask("frame", wanted)
        .then((reply) => this.take(wanted, reply))
        .catch(showError);
    }
    this.#fetching = null;
  }

  #originAt(level) {
    return this.origin.map((value) => value >> BigInt(level));
  }

  // What to ask for, to fill the canvas.
  get wanted() {
    const level = Math.max(Math.ceil(-camera.zoom), state.levels[0]);
    const corner = minus(camera.blockAt([0, 0], level), this.#originAt(level));
    const size = camera.size.map((side) => Math.ceil(side / 2 ** (camera.zoom + level)) + 1);
    return { ...this.request, level, window: [...corner, ...size] };
  }

  take({ level, window }, { part, shades }) {
    const [corner, size] = [plus(window.slice(0, 2), bigs(part)), part.slice(2)];
    if (String(size) !== String([this.#image?.width, this.#image?.height])) {
      this.#image = new ImageData(...size);
      [this.#buffer.width, this.#buffer.height] = size;
    }
    const [pixels, colours] = [new Uint32Array(this.#image.data.buffer), this.colours];
    for (let k = 0; k < shades.length; k++) pixels[k] = colours[shades[k]];
    this.#buffer.getContext("2d").putImageData(this.#image, 0, 0);
    this.frame = { level, corner, size, shades };
    this.onFrame();
  }

  shadeAt(cell) {
    if (this.frame?.level !== 0) return 0;
    const { corner, size, shades } = this.frame;
    const [x, y] = minus(cell, corner).map(Number);
    return (x >= 0 && x < size[0] && shades[y * size[0] + x]) || 0;
  }

  paint(pen) {
    if (!this.frame) return;
    const { level, corner, size } = this.frame;
    const [block, origin] = [2 ** (camera.zoom + level), this.#originAt(level)];
    const place = camera.pixelOf(plus(corner, origin), level);
    pen.imageSmoothingEnabled = level !== 0 || block < 2;
    pen.drawImage(this.#buffer, ...place, size[0] * block, size[1] * block);
  }
}
