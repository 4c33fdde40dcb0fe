// One layer of cells on the canvas.

import { showError } from "./alerts.js";
import { areSame, bigs, cornerOf, minus, plus } from "./boxes.js";
import { camera } from "./camera.js";
import { ask, status } from "./session.js";

/**
 * Holds the last frame of some cells, and fetches the next. A frame has one shade for each block of 2^level cells.
 * The last frame can be drawn at once wherever the camera has moved, so panning and zooming never wait for the server.
 */
export class Layer {
  /** The last frame, with its `level`, `corner`, `size` and `shades`, or null. */
  frame = null;
  /** The colour of each shade, packed as the canvas packs a pixel. */
  colours = new Uint32Array(256);
  /** The cell at which the layer's own (0, 0) is shown. */
  origin = [0n, 0n];
  #buffer = document.createElement("canvas");
  #image = null;
  #fetching = null;
  #isStale = false;

  /** `nameOnServer` returns which cells to ask for, and `onFrame` is called when a frame has arrived. */
  constructor(nameOnServer, onFrame) {
    this.nameOnServer = nameOnServer;
    this.onFrame = onFrame;
  }

  /** The request for a frame that would fill the canvas now. */
  get wanted() {
    const level = Math.max(Math.ceil(-camera.zoom), status.levels[0]);
    const corner = minus(camera.blockAt([0, 0], level), this.#originAt(level));
    const size = camera.size.map((side) => Math.ceil(side / 2 ** (camera.zoom + level)) + 1);
    return { layer: this.nameOnServer(), level, window: [...corner, ...size] };
  }

  /** Tell whether an earlier request is still the one that would be made, because the camera has not moved. */
  isStillWanted(request) {
    const wanted = this.wanted;
    return request.level === wanted.level && areSame(request.window, wanted.window);
  }

  /** Fetch a new frame. The promise resolves once a frame that was asked for after this call has arrived. */
  refresh() {
    this.#isStale = true;
    this.#fetching ??= this.#catchUp();
    return this.#fetching;
  }

  /** Take in the server's reply to a request for a frame. */
  take(request, reply) {
    const [, , width, height] = reply.part;
    if (width !== this.#image?.width || height !== this.#image?.height) {
      this.#image = new ImageData(width, height);
      this.#buffer.width = width;
      this.#buffer.height = height;
    }
    const shades = reply.data;
    const colours = this.colours;
    const pixels = new Uint32Array(this.#image.data.buffer);
    for (let index = 0; index < shades.length; index++) {
      pixels[index] = colours[shades[index]];
    }
    this.#buffer.getContext("2d").putImageData(this.#image, 0, 0);
    const corner = plus(cornerOf(request.window), bigs(reply.part));
    this.frame = { level: request.level, corner, size: [width, height], shades };
    this.onFrame();
  }

  /** Return a cell's shade in the last frame. It is 0 if the frame does not show single cells. */
  shadeAt(cell) {
    if (this.frame?.level !== 0) {
      return 0;
    }
    const [width, height] = this.frame.size;
    const [x, y] = minus(cell, this.frame.corner).map(Number);
    const isInside = x >= 0 && x < width && y >= 0 && y < height;
    return isInside ? this.frame.shades[y * width + x] : 0;
  }

  /** Draw the last frame where the camera now has it. */
  paint(pen) {
    if (!this.frame) {
      return;
    }
    const { level, corner, size } = this.frame;
    const blockPixels = 2 ** (camera.zoom + level);
    const [left, top] = camera.pixelOf(plus(corner, this.#originAt(level)), level);
    // Single cells that are large enough to have edges are drawn sharp.
    pen.imageSmoothingEnabled = level !== 0 || blockPixels < 2;
    pen.drawImage(this.#buffer, left, top, size[0] * blockPixels, size[1] * blockPixels);
  }

  /** Fetch frames, one at a time, until nobody has asked for a newer one. */
  async #catchUp() {
    while (this.#isStale) {
      this.#isStale = false;
      const request = this.wanted;
      try {
        this.take(request, await ask("frame", request));
      } catch (error) {
        showError(error);
      }
    }
    this.#fetching = null;
  }

  #originAt(level) {
    return this.origin.map((value) => value >> BigInt(level));
  }
}
