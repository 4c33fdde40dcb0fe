// What is drawn over the cells. These marks belong to this page alone; the server learns of them only when it acts.

export const marks = {
  /** The strokes of the pen that the server has not yet taken in. Each has `cells` and a `shade`. */
  strokes: new Set(),
  /** The selected box, or null. */
  selection: null,
  /** Whether the selection stands for the cells that were last put down, and not for all that is in its box. */
  isPiece: false,
  /**
   * The cells that float above the pattern, or null. They have these fields:
   * - `box`: where they are now.
   * - `source`: the box that they were lifted from, or null for a paste or a stamp.
   * - `isAimed`: whether the user has chosen their place, so that a click must not move them.
   * - `isTurned`: whether they were turned or flipped.
   * - `isPlaced`: whether they are being put down.
   */
  floating: null,
  /** The box where a click would put floating cells that are not yet aimed, or null. */
  landing: null,
  /** The keyboard's cell, or null. */
  cursor: null,
  /** The boxes of the copies or objects that were found. */
  highlights: [],
  /** The box of the object that is pointed at, or null. */
  pointed: null,
};
