// Where we are looking. Places are BigInts in 65536ths of a cell, so they are exact however far out.

import { spanning } from "./boxes.js";

const FRACTION = 16;
const CLOSEST = 6;

const times = (number, power) => {
  const whole = Math.floor(power);
  return BigInt(Math.round(number * 2 ** (power - whole + 24))) << BigInt(whole - 24);
};

const log2 = (big) => {
  const excess = Math.max(big.toString(2).length - 50, 0);
  return Math.log2(Number(big >> BigInt(excess))) + excess;
};

class Camera {
  centre = [0n, 0n];
  zoom = 4; // A cell is 2^zoom pixels wide.
  size = [1, 1];
  furthest = -20000;

  placeAt(pixel) {
    return pixel.map((value, axis) => this.centre[axis] + times(value - this.size[axis] / 2, FRACTION - this.zoom));
  }

  // The block of 2^level cells under a pixel.
  blockAt(pixel, level = 0) {
    return this.placeAt(pixel).map((place) => place >> BigInt(FRACTION + level));
  }

  pixelOf(block, level = 0) {
    const coarse = Math.max(Math.floor(-this.zoom), 0);
    return block.map((value, axis) => {
      const away = ((value << BigInt(FRACTION + level)) - this.centre[axis]) >> BigInt(coarse);
      return Number(away) * 2 ** (this.zoom + coarse - FRACTION) + this.size[axis] / 2;
    });
  }

  get middle() {
    return this.size.map((side) => side / 2);
  }

  pan(pixels) {
    this.centre = this.placeAt(pixels.map((value, axis) => this.size[axis] / 2 - value));
  }

  zoomBy(change, pixel = this.middle) {
    const before = this.placeAt(pixel);
    this.zoom = Math.min(Math.max(this.zoom + change, this.furthest), CLOSEST);
    const after = this.placeAt(pixel);
    this.centre = this.centre.map((value, axis) => value + before[axis] - after[axis]);
  }

  // The cells under a rectangle of pixels, by default the whole canvas.
  boxOf(from = [0, 0], to = this.size) {
    return spanning(this.blockAt(from), this.blockAt(to));
  }

  centreOn(cell) {
    this.centre = cell.map((value) => (2n * value + 1n) << BigInt(FRACTION - 1));
  }

  show([x, y, width, height]) {
    this.centre = [2n * x + width, 2n * y + height].map((twice) => twice << BigInt(FRACTION - 1));
    const fits = [width, height].map((side, axis) => Math.log2(0.8 * this.size[axis]) - log2(side + 4n));
    this.zoom = Math.max(Math.min(...fits, 4), this.furthest);
  }

  holds([x, y, width, height]) {
    const corners = [this.pixelOf([x, y]), this.pixelOf([x + width, y + height])];
    return corners.every((pixel) => pixel.every((value, axis) => value >= 0 && value <= this.size[axis]));
  }
}

export const camera = new Camera();
