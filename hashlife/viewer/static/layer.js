// The last frame of some cells. It can be drawn at once wherever the camera has moved, while the next is fetched.

import { showError } from "./alerts.js";
import { minus } from "./boxes.js";
import { camera } from "./camera.js";
import { send, state } from "./session.js";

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
      await this.#fetchFrame().catch(showError);
    }
    this.#fetching = null;
  }

  #originAt(level) {
    return this.origin.map((value) => value >> BigInt(level));
  }

  async #fetchFrame() {
    const level = Math.max(Math.ceil(-camera.zoom), state.levels[0]);
    const corner = minus(camera.blockAt([0, 0], level), this.#originAt(level));
    const size = camera.size.map((side) => Math.ceil(side / 2 ** (camera.zoom + level)) + 1);
    const response = await send("frame", { ...this.request, level, window: [...corner, ...size] });
    const shades = new Uint8Array(await response.arrayBuffer());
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
    const [x, y] = minus(cell, this.frame.corner).map(Number);
    return this.frame.shades[y * this.frame.size[0] + x];
  }

  paint(pen) {
    if (!this.frame) return;
    const { level, corner, size } = this.frame;
    const [block, origin] = [2 ** (camera.zoom + level), this.#originAt(level)];
    const place = camera.pixelOf(corner.map((value, axis) => value + origin[axis]), level);
    pen.imageSmoothingEnabled = level !== 0 || block < 2;
    pen.drawImage(this.#buffer, ...place, size[0] * block, size[1] * block);
  }
}
