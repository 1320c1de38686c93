// The result of a run: its lesson or picture, its error and its files.
// The fields are those of RunResult in runtime/runner.py, and `files` from runtime/session.py.

import { createElement, getElement } from "./dom.js";
import { createFileLinks } from "./downloads.js";
import { getOutput, renderOutput } from "./output.js";

// A picture is scaled to the pane within these limits, which keep its text legible.
const MIN_PICTURE_SCALE = 0.55;
const MAX_PICTURE_SCALE = 1;

/** Return a sandboxed frame. Reusing a frame would add an entry to the browser's history. */
function createLessonFrame(html) {
  return createElement("iframe", {
    id: "lesson",
    title: "The lesson",
    sandbox: "allow-scripts allow-forms",
    srcdoc: html,
  });
}

/** Return the picture in a button, which switches between a legible size and the whole picture. */
function createPictureButton(svg) {
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  const image = createElement("img", { id: "picture", alt: "The picture", src });
  const button = createElement("button", { title: "Fit the whole picture", ariaPressed: "false" });
  image.addEventListener("load", () => {
    button.style.setProperty("--min-width", `${MIN_PICTURE_SCALE * image.naturalWidth}px`);
    button.style.setProperty("--max-width", `${MAX_PICTURE_SCALE * image.naturalWidth}px`);
  });
  button.addEventListener("click", () => {
    button.ariaPressed = String(button.ariaPressed === "false");
  });
  button.append(image);
  return button;
}

export const hasDisplay = (result) => Boolean(result.lesson || result.picture);

export function renderResult(result) {
  const display = getElement("display");
  display.replaceChildren();
  if (result.lesson) display.append(createLessonFrame(result.lesson));
  if (result.picture) display.append(createPictureButton(result.picture));
  getElement("no-lesson").hidden = hasDisplay(result);

  getElement("error").textContent = result.error ?? "";
  getElement("go-to-error").textContent = `Go to line ${result.errorLine}`;
  getElement("go-to-error").hidden = !result.errorLine;

  const links = createFileLinks(result.files);
  getElement("written-files").replaceChildren(...(links.length > 0 ? ["Files:", ...links] : []));
  renderOutput(); // last, since the elements above take room from it
}

/** Mark what is on screen as out of date, or as current. A stale quiz takes no answers. */
export function setResultStale(result, isStale) {
  const isEmpty = !hasDisplay(result) && !result.error && !getOutput();
  getElement("stale").hidden = !isStale || isEmpty;
  getElement("display").inert = isStale;
}
