/** Binds the buttons, the pointer and the keys to the stepper's actions. */

import { getElement } from "./dom.js";

const ZOOM_FACTOR = 1.5;
const PANEL_SCROLL_DISTANCE = 60; // pixels
const PAN_DISTANCE = 80; // pixels
const ARROW_DIRECTIONS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export function bindControls(stepper) {
  bindButtons(stepper);
  getElement("slider").max = stepper.stepCount;
  getElement("slider").addEventListener("input", (event) => {
    stepper.goTo(event.target.valueAsNumber);
  });
  getElement("ask").addEventListener("submit", (event) => {
    event.preventDefault();
    stepper.checkAnswer();
  });
  getElement("stage").addEventListener("click", (event) => {
    if (!stepper.viewport.wasDragged) {
      stepper.toggleSelection(event.target);
    }
  });
  document.addEventListener("keydown", (event) => handleKey(stepper, event));
  window.addEventListener("resize", () => stepper.layOut());
}

function bindButtons(stepper) {
  const actions = {
    back: () => stepper.goBack(),
    next: () => stepper.goForward(),
    play: () => stepper.togglePlay(),
    quiz: () => stepper.toggleQuiz(),
    "give-up": () => stepper.giveUp(),
    overview: () => stepper.viewport.toggleOverview(),
    "zoom-in": () => stepper.viewport.zoomBy(ZOOM_FACTOR),
    "zoom-out": () => stepper.viewport.zoomBy(1 / ZOOM_FACTOR),
  };
  for (const [id, action] of Object.entries(actions)) {
    getElement(id).addEventListener("click", action);
  }
  getElement("quiz").hidden = !stepper.hasQuestions;
  for (const button of getElement("passes").children) {
    button.addEventListener("click", () => stepper.goToPass(button.dataset.kind));
    button.hidden = stepper.findFirstStep(button.dataset.kind) === 0;
  }
  // After a click, Space should go on stepping, and not press the same button again.
  document.querySelector("nav").addEventListener("click", (event) => {
    const isPointerClick = event.detail > 0;
    if (isPointerClick && event.target.matches("button:not(#back, #next):focus")) {
      getElement("next").focus();
    }
  });
}

function handleKey(stepper, event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (event.key === "Enter" && (hasModifier || event.shiftKey)) {
    event.preventDefault(); // In a notebook these run a cell, so they must press no button.
    return;
  }
  const action = hasModifier ? undefined : findKeyAction(stepper, event);
  if (action) {
    event.preventDefault();
    action();
  }
}

/** Return the action for a key press, or undefined if the browser should handle it. */
function findKeyAction(stepper, { key, shiftKey, target }) {
  const direction = ARROW_DIRECTIONS[key];
  const isMatrix = target.matches(".cell");
  const selectedEntry = isMatrix && target.querySelector(".selected");
  if (key === "Enter" && isMatrix) {
    return () => stepper.toggleSelection(selectedEntry || target.querySelector("[data-details]"));
  }
  if (key === "Enter" && target.dataset.details) {
    return () => stepper.toggleSelection(target);
  }
  if (shiftKey && direction) {
    return () => stepper.viewport.panBy(direction.x * PAN_DISTANCE, direction.y * PAN_DISTANCE);
  }
  if (selectedEntry && direction) {
    return () => stepper.moveSelection(target, direction);
  }
  if (target.closest("#ask") || (key === " " && target.closest("button"))) {
    return undefined;
  }
  const shortcuts = createShortcuts(stepper);
  return shortcuts[key] ?? shortcuts[key.toLowerCase()];
}

function createShortcuts(stepper) {
  const { panel, viewport } = stepper;
  return {
    ArrowRight: () => stepper.goForward(),
    PageDown: () => stepper.goForward(),
    " ": () => stepper.goForward(),
    ArrowLeft: () => stepper.goBack(),
    PageUp: () => stepper.goBack(),
    Home: () => stepper.goTo(0),
    End: () => stepper.goTo(stepper.stepCount),
    Escape: () => stepper.goTo(stepper.time),
    f: () => stepper.goToPass("forward"),
    b: () => stepper.goToPass("backward"),
    u: () => stepper.goToPass("update"),
    ArrowUp: () => panel.element.scrollBy(0, -PANEL_SCROLL_DISTANCE),
    ArrowDown: () => panel.element.scrollBy(0, PANEL_SCROLL_DISTANCE),
    "+": () => viewport.zoomBy(ZOOM_FACTOR),
    "=": () => viewport.zoomBy(ZOOM_FACTOR),
    "-": () => viewport.zoomBy(1 / ZOOM_FACTOR),
    0: () => viewport.toggleOverview(),
  };
}
