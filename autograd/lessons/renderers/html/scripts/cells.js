/**
 * Drawing a cell's content in SVG.
 *
 * A cell of kind "text" has one or more lines. A cell of kind "numbers" or "shades" is a matrix:
 * its text has a line for each row and a word for each entry.
 */

import { appendSvgElement } from "./dom.js";

const VERTICAL_PADDING = 3;
const BRACKET_SERIF_WIDTH = 6;
const BASELINE_OFFSET = 0.35; // from the middle of a line, in ems

/** Replace the children of `group` with `text`, laid out in the rectangle `bounds`. */
export function drawCell(group, cell, text, bounds, theme) {
  const isMatrix = cell.kind !== "text";
  const rows = text.split("\n").map((line) => (isMatrix ? line.split(" ") : [line]));
  const inset = isMatrix ? theme.bracket_width : 0;
  const content = {
    x: bounds.x + inset,
    y: bounds.y + VERTICAL_PADDING,
    width: bounds.width - 2 * inset,
    height: bounds.height - 2 * VERTICAL_PADDING,
  };
  group.replaceChildren();
  if (isMatrix) {
    drawBrackets(group, content);
  }

  const columnCount = rows[0].length;
  const width = content.width / columnCount;
  const height = content.height / rows.length;
  for (const [index, word] of rows.flat().entries()) {
    const x = content.x + (index % columnCount) * width;
    const y = content.y + Math.floor(index / columnCount) * height;
    const entry = drawEntry(group, cell, word, { x, y, width, height }, theme);
    if (cell.detail_indices.length > 0) {
      entry.dataset.details = cell.detail_indices[index];
    }
  }
}

function drawBrackets(group, { x, y, width, height }) {
  const serif = BRACKET_SERIF_WIDTH;
  appendSvgElement(group, "rect", {
    class: "backdrop",
    x: x - serif,
    y,
    width: width + 2 * serif,
    height,
  });
  const left = `M${x} ${y} h${-serif} v${height} h${serif}`;
  const right = `M${x + width} ${y} h${serif} v${height} h${-serif}`;
  appendSvgElement(group, "path", { d: `${left} ${right}` });
}

function drawEntry(group, cell, word, bounds, theme) {
  if (cell.kind === "shades") {
    return appendSvgElement(group, "rect", { ...bounds, fill: theme.heatmap_colors[word] });
  }
  const entry = appendSvgElement(group, "text", {
    x: bounds.x + bounds.width / 2,
    y: bounds.y + bounds.height / 2 + BASELINE_OFFSET * cell.font_size,
  });
  entry.textContent = word;
  return entry;
}
