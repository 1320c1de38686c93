// The text that a program prints, shown as a terminal would show it.

import { getElement } from "./dom.js";

const MAX_LINE_COUNT = 5_000;
const MAX_LENGTH = 200_000; // characters
const RENDER_DELAY_MS = 100;
const TRUNCATION_NOTE = "… Earlier output is not shown.\n";

const element = getElement("output");
let output = "";
let isTruncated = false;
let renderTimer = null;

/** Drop the text that a carriage return overwrites, so that a progress bar stays on one line. */
function applyCarriageReturns(line) {
  const text = line.split("\r").findLast((part) => part !== "") ?? "";
  return line.endsWith("\r") ? `${text}\r` : text;
}

/** Reduce the output to what a terminal would keep: its last lines, each in its final state. */
function compactOutput() {
  const lines = output.split("\n");
  output = lines.slice(-MAX_LINE_COUNT).map(applyCarriageReturns).join("\n");
  isTruncated ||= lines.length > MAX_LINE_COUNT || output.length > MAX_LENGTH;
  if (output.length > MAX_LENGTH) {
    output = output.slice(-MAX_LENGTH).replace(/^.*\n(?=.)/, ""); // without the partial first line
  }
}

export function getOutput() {
  compactOutput();
  return (isTruncated ? TRUNCATION_NOTE : "") + output.replaceAll("\r", "");
}

/** Show all the output so far, and scroll to its end. */
export function renderOutput() {
  clearTimeout(renderTimer);
  renderTimer = null;
  element.textContent = getOutput();
  element.scrollTop = element.scrollHeight;
}

/** Add `text`. Rendering is delayed, so that a loop that prints does not block the page. */
export function appendOutput(text) {
  output += text;
  renderTimer ??= setTimeout(renderOutput, RENDER_DELAY_MS);
}

export function clearOutput() {
  output = "";
  isTruncated = false;
  renderOutput();
}
