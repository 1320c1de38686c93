/** Buttons at the graph's margin that point to what the current step names and is out of view. */

import { createElement, getElement } from "./dom.js";
import { findOverflowSide } from "./geometry.js";

const ARROWS = { left: "←", top: "↑", bottom: "↓", right: "→" };
const MAX_NAME_COUNT = 3; // on one signpost

/**
 * Show a signpost for each of `targets` that is not wholly inside the rectangle `view`.
 *
 * A gradient or a result has its own signpost, in the style of its cell. The operands on one side
 * share one. A click calls `reveal` with the signpost's first target.
 */
export function renderSignposts(targets, view, reveal) {
  const signposts = { left: [], top: [], bottom: [], right: [] };
  const sides = targets.map(({ element }) =>
    findOverflowSide(element.getBoundingClientRect(), view),
  );
  for (const side of Object.keys(ARROWS)) {
    for (const group of groupTargets(targets.filter((_, index) => sides[index] === side))) {
      const signpost = createSignpost(group, side);
      signpost.addEventListener("click", () => reveal(group[0]));
      signposts[side].push(signpost);
    }
  }
  getElement("signposts-left").replaceChildren(...signposts.left, ...signposts.top);
  getElement("signposts-right").replaceChildren(...signposts.bottom, ...signposts.right);
}

/** Return the targets of each signpost. One signpost to a node also serves for its operands. */
function groupTargets(targets) {
  const highlighted = targets.filter((target) => target.style);
  const operands = targets.filter(({ node }) => highlighted.every((other) => other.node !== node));
  const groups = highlighted.map((target) => [target]);
  return operands.length > 0 ? [...groups, operands] : groups;
}

function createSignpost(targets, side) {
  const labels = targets.map((target) => target.label);
  const text =
    labels.slice(0, MAX_NAME_COUNT).join(", ") + (labels.length > MAX_NAME_COUNT ? ", …" : "");
  const parts = [createElement("span", ARROWS[side]), createElement("span", text, "label")];
  const signpost = createElement(
    "button",
    parts,
    `signpost ${side} ${targets[0].style || "operands"}`,
  );
  signpost.title = `Show ${labels.join(", ")}`;
  return signpost;
}
