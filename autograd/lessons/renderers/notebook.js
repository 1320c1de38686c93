/**
 * The body of an event handler, which replaces a notebook output's text with the stepper.
 * notebook.py creates that output. In an event handler, `this` is the element that owns it.
 */

// On paper a stepper would show one step, so the text takes its place.
const STYLES = `
  @media screen { .stepgrad-output > :not(iframe) { display: none } }
  @media print { .stepgrad-output > :is(iframe, :has(em)) { display: none } }
`;

function showStepper(output) {
  const style = document.createElement("style");
  style.textContent = STYLES;
  const container = document.createElement("div");
  container.className = "stepgrad-output";
  container.append(...output.children, style, createFrame(output.dataset.page));
  output.replaceWith(container);
}

/** Put `page` in a frame, so that the steppers of one notebook share no ids, styles or keys. */
function createFrame(page) {
  const frame = document.createElement("iframe");
  frame.title = "Backprop stepper";
  frame.srcdoc = page;
  Object.assign(frame.style, {
    boxSizing: "border-box",
    width: "100%",
    height: "clamp(450px, 70vh, 660px)",
    border: "1px solid #ccc",
  });
  frame.addEventListener("load", () => {
    frame.contentWindow.addEventListener("keydown", (event) => forwardShortcut(event, frame));
  });
  return frame;
}

/** Pass Jupyter its shortcuts for running a cell and for saving. */
function forwardShortcut(event, frame) {
  const cell = frame.closest(".jp-Cell");
  const hasCommandKey = event.ctrlKey || event.metaKey;
  const isRun = event.key === "Enter" && (hasCommandKey || event.shiftKey || event.altKey);
  const isSave = hasCommandKey && event.code === "KeyS";
  if (!cell || !(isRun || isSave)) {
    return;
  }
  event.preventDefault();
  if (isRun) {
    cell.focus(); // That makes it the cell to run.
  }
  // A key press within the notebook moves the focus to its active cell, so a save goes around it.
  const target = isRun ? cell : document.body;
  target.dispatchEvent(new KeyboardEvent("keydown", event));
}

showStepper(this);
