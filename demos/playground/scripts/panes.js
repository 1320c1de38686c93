// Which pane a small screen shows: "code", "lesson" or "output". A large screen shows all three.

const buttons = document.querySelectorAll("nav button");

export const getSelectedPane = () => document.body.dataset.pane;

export function selectPane(pane) {
  document.body.dataset.pane = pane;
  for (const button of buttons) button.ariaPressed = String(button.value === pane);
}

for (const button of buttons) button.addEventListener("click", () => selectPane(button.value));
