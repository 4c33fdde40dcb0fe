// Where we are looking. A pixel is [x, y] on the canvas. A place is [x, y] in 65,536ths of a cell, as BigInts, so it is
// exact however far out it is.

import { spanning } from "./boxes.js";

/** A cell is 2 to this power units of a place, which is finer than a pixel at the closest zoom. */
const FRACTION_BITS = 16;
/** At this zoom a cell is 64 pixels wide, which is more than a fingertip. */
const CLOSEST_ZOOM = 6;
/** Fitting a small pattern goes no closer than 16 pixels to a cell, which leaves room to draw around it. */
const CLOSEST_FIT = 4;
/** A fitted box takes this share of the canvas. */
const FIT_SHARE = 0.8;
/** A Number keeps this many bits of its fraction when it becomes a BigInt. */
const KEPT_BITS = 24;
/** A Number holds an integer of this many bits exactly. */
const EXACT_BITS = 50;

/** Return `number` times 2^`power` as a BigInt, even where that is too large for a Number. */
function scaled(number, power) {
  const whole = Math.floor(power);
  return BigInt(Math.round(number * 2 ** (power - whole + KEPT_BITS))) << BigInt(whole - KEPT_BITS);
}

/** Return the logarithm of a positive BigInt of any size. */
function log2(big) {
  const excess = Math.max(big.toString(2).length - EXACT_BITS, 0);
  return Math.log2(Number(big >> BigInt(excess))) + excess;
}

/** The part of the plane that the canvas shows. */
class Camera {
  /** The place in the middle of the canvas. */
  centre = [0n, 0n];
  /** A cell is 2^zoom pixels wide. */
  zoom = CLOSEST_FIT;
  /** The canvas's width and height in pixels. */
  size = [1, 1];
  /** The least zoom that the automaton on show can be drawn at. */
  furthest = -20000;

  /** The pixel in the middle of the canvas. */
  get middle() {
    return this.size.map((side) => side / 2);
  }

  /** Return the place under a pixel. */
  placeAt(pixel) {
    return pixel.map((value, axis) => {
      const fromMiddle = value - this.size[axis] / 2;
      return this.centre[axis] + scaled(fromMiddle, FRACTION_BITS - this.zoom);
    });
  }

  /** Return the block of 2^level cells that is under a pixel. At level 0, that is the cell. */
  blockAt(pixel, level = 0) {
    return this.placeAt(pixel).map((place) => place >> BigInt(FRACTION_BITS + level));
  }

  /** Return the pixel of a block's top-left corner. */
  pixelOf(block, level = 0) {
    // From afar, the bits that are finer than a pixel are dropped first, so that the distance fits in a Number.
    const dropped = Math.max(Math.floor(-this.zoom), 0);
    return block.map((value, axis) => {
      const fromCentre = (value << BigInt(FRACTION_BITS + level)) - this.centre[axis];
      return Number(fromCentre >> BigInt(dropped)) * 2 ** (this.zoom + dropped - FRACTION_BITS) + this.size[axis] / 2;
    });
  }

  /** Return the edges of a box, in pixels. */
  edgesOf([x, y, width, height]) {
    const [left, top] = this.pixelOf([x, y]);
    const [right, bottom] = this.pixelOf([x + width, y + height]);
    return { left, top, right, bottom };
  }

  /** Return the cells under a rectangle of pixels, which by default is the whole canvas. */
  boxOf(from = [0, 0], to = this.size) {
    return spanning(this.blockAt(from), this.blockAt(to));
  }

  /** Tell whether all of a box is on the canvas. */
  holds(box) {
    const { left, top, right, bottom } = this.edgesOf(box);
    const [width, height] = this.size;
    return left >= 0 && top >= 0 && right <= width && bottom <= height;
  }

  /** Tell whether any of a box is on the canvas. */
  overlaps(box) {
    const { left, top, right, bottom } = this.edgesOf(box);
    const [width, height] = this.size;
    return right >= 0 && bottom >= 0 && left <= width && top <= height;
  }

  /** Move the picture by some pixels. */
  pan(pixels) {
    this.centre = this.placeAt(pixels.map((value, axis) => this.size[axis] / 2 - value));
  }

  /** Zoom in or out, and keep whatever is under a pixel where it is. */
  zoomBy(change, pixel = this.middle) {
    const before = this.placeAt(pixel);
    this.zoom = Math.min(Math.max(this.zoom + change, this.furthest), CLOSEST_ZOOM);
    const after = this.placeAt(pixel);
    this.centre = this.centre.map((value, axis) => value + before[axis] - after[axis]);
  }

  /** Put the middle of a box in the middle of the canvas. */
  centreOn([x, y, width, height]) {
    const doubled = [2n * x + width, 2n * y + height];
    this.centre = doubled.map((value) => value << BigInt(FRACTION_BITS - 1));
  }

  /** Move and zoom so that all of a box is shown, with a little room around it. */
  show(box) {
    this.centreOn(box);
    const fits = box.slice(2).map((side, axis) => Math.log2(FIT_SHARE * this.size[axis]) - log2(side + 4n));
    this.zoom = Math.max(Math.min(...fits, CLOSEST_FIT), this.furthest);
  }
}

export const camera = new Camera();
