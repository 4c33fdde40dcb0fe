// The speed is an exponent. From 0 up it means 2^n generations a frame, and below 0 single generations at a slower rate.

import { byId, setAttribute } from "./dom.js";
import { number } from "./numbers.js";

const FULL_RATE = 60;
/** The frames a second at each exponent below 0. */
const SLOW_RATES = { "-1": 15, "-2": 6, "-3": 2 };

const slider = byId("speed");

/** Return the speed. */
export function exponent() {
  return Number(slider.value);
}

/** Return how many generations one step takes. */
export function stride() {
  return 1n << BigInt(Math.max(exponent(), 0));
}

/** Return how many steps are played in a second, at most. */
export function rate() {
  return SLOW_RATES[exponent()] ?? FULL_RATE;
}

/** Set the speed, as if the slider had been moved. The slider keeps it within its range. */
export function setSpeed(value) {
  slider.value = value;
  slider.dispatchEvent(new Event("input"));
}

slider.addEventListener("input", () => {
  const words = exponent() < 0 ? `${rate()} a second` : `${number(stride(), 4)} a frame`;
  byId("pace").textContent = words;
  setAttribute(slider, "aria-valuetext", words);
});
