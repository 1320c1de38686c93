/**
 * The graph. Graphviz lays it out once with empty cells, and this fills them in for each step.
 *
 * In Graphviz's SVG, node i has the id `n${i}`, edge i has `e${i}`, and cell i has `a_c${i}`.
 */

import { drawCell } from "./cells.js";
import { appendSvgElement, clamp, getElement, setAttributes } from "./dom.js";
import { isCropped } from "./geometry.js";
import { getCellAppearance, getEdgeAppearance } from "./tracks.js";

const ARROW_STYLES = ["idle", "done", "active"];
const MATRIX_LABEL = "Matrix. Enter selects an entry, and the arrow keys select another.";
const STYLES_BY_ROLE = { result: ["new", "result"], upstream: ["stored"], operand: [] };
const RESULT_CELLS = ".cell:is(.new, .result)";

export class Graph {
  element = getElement("graph");
  #cells;
  #edgeTracks;

  constructor({ svg, cells, nodes, edges, theme }) {
    this.#insertLayout(svg, theme.font_size);
    this.#cells = cells.map((cell, index) => new GraphCell(getElement(`a_c${index}`), cell, theme));
    this.#edgeTracks = edges;
    for (const [index, node] of nodes.entries()) {
      this.#addNode(getElement(`n${index}`), node);
    }
    this.#addArrowheads();
  }

  /** Show `state`: { time, isInQuiz, isQuestionOpen, selection }. */
  render(state) {
    for (const cell of this.#cells) {
      cell.render(state);
    }
    for (const [index, track] of this.#edgeTracks.entries()) {
      renderEdge(getElement(`e${index}`), getEdgeAppearance(track, state));
    }
    for (const element of this.#findAll(".selected, .current")) {
      element.classList.remove("selected", "current");
    }
    for (const cell of this.#findAll(RESULT_CELLS)) {
      cell.closest(".node").classList.add("current");
    }
    // An entry of a matrix is selected together with the same entry of its gradient.
    for (const element of this.#findAll(`[data-details="${state.selection}"]`)) {
      element.classList.add("selected");
    }
  }

  /**
   * Return what should be in view, with the most important first: the selection if there is one,
   * and otherwise the step's `references`.
   *
   * Each target is { element, node, label, style }. The element is a cell, an entry or a whole node,
   * and the style is "" unless the step highlights it.
   */
  findTargets(references) {
    const selected = this.#findAll(".selected");
    const element = selected.find((entry) => entry.closest(".cell:focus")) ?? selected.at(-1);
    if (element) {
      return [{ element, node: element.closest(".node"), label: "selection", style: "" }];
    }
    return references.map((reference) => this.#resolveReference(reference));
  }

  /** Return the height of the tallest node, and the height that all nodes span, in graph units. */
  measureNodes() {
    const boxes = this.#findAll(".border").map((border) => border.getBBox());
    const top = Math.min(...boxes.map((box) => box.y));
    const bottom = Math.max(...boxes.map((box) => box.y + box.height));
    return { maxHeight: Math.max(...boxes.map((box) => box.height)), totalHeight: bottom - top };
  }

  /** Fade the text that the edge of `view` cuts, so that no part of a number passes for all of it. */
  fadeCroppedText(view) {
    const isElementCropped = (element) => isCropped(element.getBoundingClientRect(), view);
    const texts = this.#findAll(".node")
      .filter(isElementCropped)
      .flatMap((node) => [...node.querySelectorAll("text")])
      .filter(isElementCropped);
    for (const text of this.#findAll(".cropped")) {
      text.classList.remove("cropped");
    }
    for (const text of texts) {
      text.classList.add("cropped");
    }
  }

  /** Return the entry that is `x` columns and `y` rows from the selected one in a matrix's cell. */
  findAdjacentEntry(element, { x, y }) {
    const { rowCount, columnCount } = this.#cells.find((cell) => cell.element === element).shape;
    const entries = [...element.querySelectorAll("[data-details]")];
    const index = entries.findIndex((entry) => entry.classList.contains("selected"));
    const row = clamp(Math.floor(index / columnCount) + y, 0, rowCount - 1);
    const column = clamp((index % columnCount) + x, 0, columnCount - 1);
    return entries[row * columnCount + column];
  }

  #resolveReference({ node_index: nodeIndex, name, role }) {
    const node = getElement(`n${nodeIndex}`);
    const cell = this.#cells.findLast(
      ({ element, style }) => STYLES_BY_ROLE[role].includes(style) && node.contains(element),
    );
    if (!cell) {
      return { element: node, node, label: name, style: "" };
    }
    // The cell of a scalar's gradient states its name and its number.
    const isScalarGradient = cell.style !== "result" && !cell.isMatrix;
    const label = isScalarGradient ? cell.text : name;
    return { element: cell.element, node, label, style: cell.style };
  }

  #findAll(selector) {
    return [...this.element.querySelectorAll(selector)];
  }

  #insertLayout(svg, fontSize) {
    // Line breaks between tags would become part of each cell's text content.
    const markup = svg.replaceAll(">\n", ">");
    const layout = new DOMParser().parseFromString(markup, "text/html").querySelector("svg");
    for (const title of layout.querySelectorAll("title")) {
      title.remove(); // It would show the node's id as a tooltip.
    }
    for (const link of layout.querySelectorAll("a")) {
      link.replaceWith(...link.children); // It is there only to give its cell an id.
    }
    setAttributes(this.element, {
      viewBox: layout.getAttribute("viewBox"),
      "font-size": fontSize,
    });
    this.element.append(...layout.children);
  }

  #addNode(element, node) {
    element.querySelector(":scope > [fill=none]").classList.add("border");
    if (node.detail_indices.length > 0) {
      setAttributes(element, { "data-details": node.detail_indices, tabindex: 0, role: "button" });
    }
  }

  #addArrowheads() {
    for (const style of ARROW_STYLES) {
      const marker = appendSvgElement(this.element, "marker", {
        id: `${style}-arrow`,
        class: style,
        refX: 12,
        refY: 4.5,
        orient: "auto-start-reverse",
        markerUnits: "userSpaceOnUse",
      });
      appendSvgElement(marker, "path", { d: "M0 0 L12 4.5 L0 9 z" });
    }
  }
}

function renderEdge(element, { style, arrow }) {
  const className = `edge ${style} ${arrow}`;
  if (element.getAttribute("class") !== className) {
    element.setAttribute("class", className);
    // WebKit looks up a path's arrowheads only when the path is inserted.
    element.append(...element.children);
  }
}

/** One cell of the graph. It is redrawn only when its appearance changes. */
class GraphCell {
  style = null;
  text = null;
  #cell;
  #theme;
  #bounds;
  #content;

  constructor(element, cell, theme) {
    this.element = element;
    this.#cell = cell;
    this.#theme = theme;
    // Graphviz may stretch a cell to fill its column, so centre the content in it.
    const { points } = element.querySelector("polygon");
    const corner = points.getItem(0);
    const oppositeCorner = points.getItem(2);
    this.#bounds = {
      x: (corner.x + oppositeCorner.x - cell.width) / 2,
      y: (corner.y + oppositeCorner.y - cell.height) / 2,
      width: cell.width,
      height: cell.height,
    };
    this.#content = appendSvgElement(element, "g");
    if (this.isMatrix) {
      setAttributes(element, { tabindex: 0, role: "group", "aria-label": MATRIX_LABEL });
    }
  }

  get isMatrix() {
    return this.#cell.kind !== "text";
  }

  get shape() {
    const rowCount = this.text.split("\n").length;
    return { rowCount, columnCount: this.#cell.detail_indices.length / rowCount };
  }

  render(state) {
    const { style, text } = getCellAppearance(this.#cell.track, state);
    if (style !== this.style) {
      this.element.setAttribute("class", `cell ${this.#cell.kind} ${style}`);
    }
    if (text !== this.text) {
      drawCell(this.#content, this.#cell, text, this.#bounds, this.#theme);
    }
    this.style = style;
    this.text = text;
  }
}
