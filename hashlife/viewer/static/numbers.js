// Whole numbers of any size, for people to read.

const MOST_DIGITS = 19;

const raised = (exponent) => String(exponent).replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]);
const isNumber = (value) => /^-?\d+$/.test(value);

export const exact = (value) => (isNumber(value) ? String(value).replace(/\B(?=(\d{3})+$)/g, ",") : value);
export const isHuge = (value, most = MOST_DIGITS) => isNumber(value) && String(value).replace("-", "").length > most;

// A huge one is a power if it is one, and is otherwise marked as cut short.
export function number(value, most = MOST_DIGITS) {
  if (!isHuge(value, most)) return exact(value);
  const [, sign, digits] = String(value).match(/(-?)(.*)/);
  const [size, tens] = [BigInt(digits), `10${raised(digits.length - 1)}`];
  if ((size & (size - 1n)) === 0n) return `${sign}2${raised(size.toString(2).length - 1)}`;
  if (/^10*$/.test(digits)) return sign + tens;
  const leading = `${digits[0]}.${digits.slice(1, 5)}`.replace(/\.?0*$/, "");
  return `${/^0*$/.test(digits.slice(5)) ? "" : "≈"}${sign}${leading}×${tens}`;
}

// The last digits of a far coordinate are the ones that change from cell to cell.
export const coordinate = (value) => number(value, 12) + (isHuge(value, 12) ? ` (…${String(value).slice(-4)})` : "");
