/** Small helpers for finding and creating HTML and SVG elements. */

export const MIN_TEXT_SIZE = 12; // pixels; smaller text counts as illegible
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

export function getElement(id) {
  return document.getElementById(id);
}

/** Create an HTML element. `content` is a string, an element or an array of them, never markup. */
export function createElement(tag, content = [], className = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...[content].flat());
  return element;
}

export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
}

export function createSvgElement(tag, attributes = {}) {
  const element = document.createElementNS(SVG_NAMESPACE, tag);
  setAttributes(element, attributes);
  return element;
}

export function appendSvgElement(parent, tag, attributes = {}) {
  return parent.appendChild(createSvgElement(tag, attributes));
}

/** Return the size of 1rem in pixels. It grows with the window. */
export function getRootFontSize() {
  return Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
}

export function clamp(number, minimum, maximum) {
  return Math.max(minimum, Math.min(number, maximum));
}
