// Whole numbers of any size, for people to read. Each function takes a BigInt, a Number or decimal text.

/** With its commas, a number of this many digits just fits on one line of the panel. */
const MOST_DIGITS = 19;
/** Two coordinates of this many digits fit in the status line. */
const MOST_COORDINATE_DIGITS = 12;
/** A shortened number keeps this many digits. */
const LEADING_DIGITS = 5;
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

function raised(exponent) {
  return String(exponent).replace(/\d/g, (digit) => SUPERSCRIPTS[digit]);
}

/** Some facts, such as a worm's fate, are words and not numbers. */
function isNumber(value) {
  return /^-?\d+$/.test(value);
}

/** Return all the digits of a number, in groups of three. */
export function exact(value) {
  return isNumber(value) ? String(value).replace(/\B(?=(\d{3})+$)/g, ",") : value;
}

/** Tell whether a number has too many digits to be shown in full. */
export function isHuge(value, mostDigits = MOST_DIGITS) {
  return isNumber(value) && String(value).replace("-", "").length > mostDigits;
}

/** Return a number in full, or shortened if it is huge. A sign says so if that leaves out any digit but zeros. */
export function number(value, mostDigits = MOST_DIGITS) {
  if (!isHuge(value, mostDigits)) {
    return exact(value);
  }
  const sign = String(value).startsWith("-") ? "-" : "";
  const digits = String(value).slice(sign.length);
  const bits = BigInt(digits).toString(2);
  if (/^10*$/.test(bits)) {
    return `${sign}2${raised(bits.length - 1)}`;
  }
  const powerOfTen = `10${raised(digits.length - 1)}`;
  if (/^10*$/.test(digits)) {
    return sign + powerOfTen;
  }
  const leading = `${digits[0]}.${digits.slice(1, LEADING_DIGITS)}`.replace(/\.?0*$/, "");
  const roughly = /^0*$/.test(digits.slice(LEADING_DIGITS)) ? "" : "≈";
  return `${roughly}${sign}${leading}×${powerOfTen}`;
}

/** Return a coordinate. A far one also shows its last digits, which are those that change from cell to cell. */
export function coordinate(value) {
  const short = number(value, MOST_COORDINATE_DIGITS);
  return isHuge(value, MOST_COORDINATE_DIGITS) ? `${short} (…${String(value).slice(-4)})` : short;
}

/** Return a count with its noun, such as "1 cell" or "1,200 cells". */
export function counted(value, one, many = `${one}s`) {
  return `${number(value, 9)} ${String(value) === "1" ? one : many}`;
}

/** Return a time, given in milliseconds since 1970, as the user's own date and time of day. */
export function dateOf(milliseconds) {
  return new Date(milliseconds).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
