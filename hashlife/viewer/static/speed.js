// The speed is an exponent: from 0 up, 2^n generations a frame, and below that one generation at a slower rate.

import { byId } from "./dom.js";
import { number } from "./numbers.js";

const FRAMES_A_SECOND = [2, 6, 15, 60];

export const exponent = () => Number(byId("speed").value);
export const stride = () => 1n << BigInt(Math.max(exponent(), 0));
export const rate = () => FRAMES_A_SECOND[Math.min(exponent(), 0) + 3];

export function setSpeed(value) {
  byId("speed").value = value;
  byId("speed").dispatchEvent(new Event("input"));
}

byId("speed").addEventListener("input", () => {
  const words = exponent() < 0 ? `${rate()} a second` : `${number(stride(), 4)} a frame`;
  byId("pace").textContent = byId("speed").ariaValueText = words;
});
