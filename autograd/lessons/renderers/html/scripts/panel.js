/** The panel below the graph, which shows the working of one step. */

import { drawCell } from "./cells.js";
import {
  clamp,
  createElement,
  createSvgElement,
  getElement,
  getRootFontSize,
  MIN_TEXT_SIZE,
} from "./dom.js";
import { renderTable } from "./table.js";

const MAX_MEASURED_STEPS = 60;
const MIN_PANEL_HEIGHT = 8; // rem
const PANEL_SHARE = 0.36; // of the window's height, which the panel may take from a tall graph
const MIN_PANEL_SHARE = 0.3; // and from a tall node
const LEGIBLE_MATRIX_SCALE = 0.6; // relative to the panel's text
const MIN_ONE_LINE_SIZE = 10; // pixels; the least, used only if it keeps an equation on one line

export class Panel {
  element = getElement("panel");
  #theme;

  constructor(theme) {
    this.#theme = theme;
  }

  /** Show a caption, with the quiz's verdict above its equation. */
  render({ title, remarks, columns = [], table = [], code = "" }, verdict = "") {
    if (getElement("heading").textContent !== title) {
      this.element.scrollTop = 0;
    }
    getElement("heading").textContent = title;
    getElement("working").textContent = remarks.join("\n");
    getElement("code").textContent = code;
    getElement("equation").replaceChildren(...columns.map((cells) => this.#createColumn(cells)));
    renderTable(getElement("table"), table);
    this.showVerdict(verdict);
    this.#fitMatrices();
  }

  showVerdict(verdict) {
    getElement("verdict").textContent = verdict;
  }

  /**
   * Give the panel one height for all of `captions`, so that the graph above it stays still.
   *
   * It takes more than its share only where `viewport` does not need the room. Measuring replaces
   * the panel's content, so render it again afterwards.
   */
  reserveHeight(captions, viewport) {
    const stride = Math.ceil(captions.length / MAX_MEASURED_STEPS);
    const sample = captions.filter((_, i) => i % stride === 0 || i === captions.length - 1);
    this.element.style.removeProperty("--reserved-height");
    const heights = sample.map((caption) => this.#measureHeight(caption));
    const neededHeight = Math.max(MIN_PANEL_HEIGHT * getRootFontSize(), ...heights);
    const totalHeight = viewport.element.offsetHeight + this.element.offsetHeight;
    const { minimum, preferred } = viewport.getRequiredHeights();
    const share = clamp(
      totalHeight - minimum,
      MIN_PANEL_SHARE * innerHeight,
      PANEL_SHARE * innerHeight,
    );
    const height = Math.min(neededHeight, Math.max(totalHeight - preferred - 2, share));
    this.element.style.setProperty("--reserved-height", `${height}px`);
  }

  /** Shrink the equation's matrices, so that it takes one line and is all in view. */
  #fitMatrices() {
    const equation = getElement("equation");
    if (!equation.querySelector(".matrix, svg")) {
      return;
    }
    const panel = this.element;
    const fullSize = Number.parseFloat(getComputedStyle(equation).fontSize);
    const legibleSize = Math.max(MIN_TEXT_SIZE, LEGIBLE_MATRIX_SCALE * fullSize);
    const isOneLine = () => equation.firstChild.offsetTop === equation.lastChild.offsetTop;
    const fitsHeight = () => panel.scrollHeight <= panel.clientHeight;
    const fitsWidth = () => equation.scrollWidth <= equation.clientWidth;
    const shrinkUntil = (condition, startSize, minSize) => {
      for (let size = startSize; size > minSize - 1; size -= 1) {
        equation.style.setProperty("--matrix-font-size", `${Math.max(size, minSize)}px`);
        if (condition()) {
          return true;
        }
      }
      return false;
    };

    const fitsOneLine =
      shrinkUntil(() => isOneLine() && fitsWidth() && fitsHeight(), fullSize, legibleSize) ||
      shrinkUntil(() => isOneLine() && fitsWidth(), legibleSize, MIN_ONE_LINE_SIZE);
    if (!fitsOneLine) {
      shrinkUntil(fitsWidth, legibleSize, 1); // The equation wraps, but no matrix may be cut.
    }
  }

  #measureHeight(caption) {
    this.render(caption);
    return this.element.scrollHeight + 2; // for the border, and for rounding
  }

  /** Create one term of an equation: its symbols, its numbers and a note, from the top. */
  #createColumn(cells) {
    const elements = cells.map((cell) => this.#createCell(cell));
    return createElement("div", elements);
  }

  #createCell(cell) {
    const [{ text, style }] = cell.track;
    if (cell.kind === "text") {
      return createElement("span", text, style);
    }
    if (cell.kind === "numbers") {
      return createMatrix(text, style);
    }
    const { width, height, font_size: fontSize } = cell;
    const svg = createSvgElement("svg", {
      viewBox: `0 0 ${width} ${height}`,
      class: `cell ${cell.kind} ${style}`,
    });
    svg.style.width = `${width / fontSize}em`;
    svg.style.height = `${height / fontSize}em`;
    drawCell(svg, cell, text, { x: 0, y: 0, width, height }, this.#theme);
    return svg;
  }
}

/** Create a matrix in which each column is only as wide as its own numbers. */
function createMatrix(text, style) {
  const rows = text.split("\n").map((line) => line.split(" "));
  const entries = rows.flat().map((number) => createElement("div", number));
  const matrix = createElement("div", entries, `matrix ${style}`);
  matrix.style.gridTemplateColumns = `repeat(${rows[0].length}, auto)`;
  return matrix;
}
