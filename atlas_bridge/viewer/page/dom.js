// The only way that elements are made. Whatever is given as a child becomes text, never markup.

const SVG = "http://www.w3.org/2000/svg";
// Controls, marks that reorder text, and what XML cannot hold.
const UNSEEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff\ud800-\udfff]/gu;

export const byId = (id) => document.getElementById(id);

export function visible(text) {
  return String(text).replace(UNSEEN, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS(SVG, tag), attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, children);
}

export function classes(always, when) {
  return [always, ...Object.keys(when).filter((name) => when[name])].join(" ");
}

const isGiven = (value) => value !== null && value !== undefined && value !== false;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, visible(value));
  }
  for (const child of children.flat(Infinity)) {
    if (isGiven(child)) element.append(child instanceof Node ? child : visible(child));
  }
  return element;
}
