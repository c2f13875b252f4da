// Numbers, times and names as people read them.

import { visible } from "./dom.js";

const FAMILY = getComputedStyle(document.body).fontFamily;
const LONGEST = 120; // no label has room for more characters
const ruler = document.createElement("canvas").getContext("2d");

export const number = (value) => value.toLocaleString("en");

export function count(value, noun, plural = `${noun}s`) {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

export function time(milliseconds) {
  const date = new Date(milliseconds ?? NaN);
  return isNaN(date) ? null : `${date.toISOString().slice(0, -5).replace("T", " ")} UTC`;
}

export function duration(milliseconds) {
  if (milliseconds === null || milliseconds === undefined) return null;
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (milliseconds < 59950) return `${+(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return hours ? `${hours} h ${minutes} min` : `${minutes} min ${seconds % 60} s`;
}

/** `font` is a weight and a size, such as "600 13px". */
export function textWidth(text, font) {
  if (ruler.given !== font) ruler.font = `${(ruler.given = font)} ${FAMILY}`;
  return ruler.measureText(visible(text).slice(0, LONGEST)).width;
}

/** Shortened in the middle, as names tend to differ at their ends. `tail` is the share that the end keeps. */
export function fitted(text, font, room, tail = 0.5) {
  if (textWidth(text, font) <= room + 0.5 && text.length <= LONGEST) return text;
  const letters = [...visible(text)];
  const kept = (n) => {
    const last = Math.floor(n * tail);
    return `${letters.slice(0, n - last).join("")}…${letters.slice(letters.length - last).join("")}`;
  };
  let [low, high] = [1, Math.min(letters.length, LONGEST) - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (textWidth(kept(middle), font) <= room) low = middle;
    else high = middle - 1;
  }
  return kept(low);
}

/** Whether a text holds every word that was typed. */
export function matcher(typed) {
  const words = typed.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}
