// Helpers for the elements of index.html.

export const getElement = (id) => document.getElementById(id);

export const createElement = (tagName, properties) =>
  Object.assign(document.createElement(tagName), properties);

/** Show `text` in the status line. */
export function setStatus(text) {
  getElement("status").textContent = text;
}

// Unlike `disabled`, `aria-disabled` lets a button keep the keyboard focus.
export function setEnabled(id, isEnabled) {
  getElement(id).ariaDisabled = String(!isEnabled);
}

/** Call `handler` on each click of the button `id`, while it is enabled. */
export function addClickHandler(id, handler) {
  const button = getElement(id);
  button.addEventListener("click", () => {
    if (button.ariaDisabled !== "true") handler();
  });
}
