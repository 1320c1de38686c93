/**
 * The part of the graph that is in view: all of it if that is legible, or else the current step.
 * What the step names and does not fit gets a signpost.
 */

import { clamp, getElement, getRootFontSize, MIN_TEXT_SIZE } from "./dom.js";
import { AXES, extendRectangle, getLength } from "./geometry.js";
import { renderSignposts } from "./signposts.js";

const SCROLLED_TEXT_SIZE = 14; // pixels; preferred for a graph that has to scroll anyway
const MIN_ZOOM = 0.1;
const MAX_ZOOM = 40;
const WHEEL_ZOOM_FACTOR = 1.1;
const SCROLL_MARGIN = 4; // pixels
const MAX_CLICK_DISTANCE = 4; // pixels that the pointer may move within a click

export class Viewport {
  element = getElement("stage");
  #graph;
  #fontSize;
  #targets = [];
  #isOverview = false;
  #zoom = 1;
  #dragDistance = 0;

  /** `fontSize` is that of the graph's text, in the graph's own units. */
  constructor(graph, fontSize) {
    this.#graph = graph;
    this.#fontSize = fontSize;
    new ResizeObserver(() => this.update()).observe(this.element, { box: "border-box" });
    this.element.addEventListener("scroll", () => this.#markHiddenContent());
    this.element.addEventListener("wheel", (event) => this.#handleWheel(event));
    this.element.addEventListener("pointermove", (event) => this.#handlePointerMove(event));
    this.element.addEventListener("pointerdown", () => {
      this.#dragDistance = 0;
    });
  }

  /** Whether the pointer's last press was a drag and not a click. */
  get wasDragged() {
    return this.#dragDistance > MAX_CLICK_DISTANCE;
  }

  /**
   * Return the heights in pixels that the graph needs: `minimum` to show any one node whole, and
   * `preferred` to show all of it from top to bottom.
   */
  getRequiredHeights() {
    const { width, height } = this.#graph.element.viewBox.baseVal;
    const widthScale = this.element.offsetWidth / width;
    const scale = widthScale >= this.#minScale ? widthScale : this.#scrolledScale;
    return {
      minimum: this.#graph.measureNodes().maxHeight * this.#minScale + 2 * SCROLL_MARGIN + 1,
      preferred: height * scale,
    };
  }

  /** Follow `targets`, as Graph.findTargets returns them, from now on. */
  setTargets(targets) {
    this.#targets = targets;
    this.update();
  }

  /** Scale the graph to suit the viewport's size, and bring the targets into view. */
  update() {
    if (this.element.clientWidth === 0) {
      return; // The page is hidden.
    }
    this.#setScale(this.#zoom * this.#computeBaseScale());
    getElement("overview").setAttribute("aria-pressed", this.#isOverview);
    this.#reveal(this.#targets);
  }

  zoomBy(factor) {
    this.#zoom = clamp(this.#zoom * factor, MIN_ZOOM, MAX_ZOOM);
    this.update();
  }

  toggleOverview() {
    this.#isOverview = !this.#isOverview;
    this.#zoom = 1;
    this.update();
  }

  panBy(x, y) {
    this.element.scrollBy(x, y);
  }

  // A scale is a number of pixels per graph unit.

  get #minScale() {
    return MIN_TEXT_SIZE / this.#fontSize;
  }

  get #scrolledScale() {
    return Math.max(SCROLLED_TEXT_SIZE, 0.8 * getRootFontSize()) / this.#fontSize;
  }

  /** Return the scale at a zoom of 1. It fits the graph, or else the height of its nodes. */
  #computeBaseScale() {
    const { width, height } = this.#graph.element.viewBox.baseVal;
    const { offsetWidth, offsetHeight } = this.element;
    const fitScale = Math.min((offsetWidth - 1) / width, (offsetHeight - 1) / height);
    if (this.#isOverview || fitScale >= this.#minScale) {
      return Math.min(fitScale, (1.5 * getRootFontSize()) / this.#fontSize);
    }
    const { maxHeight, totalHeight } = this.#graph.measureNodes();
    const availableHeight = offsetHeight - 2 * SCROLL_MARGIN;
    const fitsAllNodes = totalHeight * this.#minScale <= availableHeight;
    const scale = availableHeight / (fitsAllNodes ? totalHeight : maxHeight);
    return clamp(scale, this.#minScale, this.#scrolledScale);
  }

  /** Resize the graph, and keep the point at the centre of the viewport where it is. */
  #setScale(scale) {
    const stage = this.element;
    const { clientWidth, clientHeight } = stage;
    const centerX = (stage.scrollLeft + clientWidth / 2) / stage.scrollWidth;
    const centerY = (stage.scrollTop + clientHeight / 2) / stage.scrollHeight;
    const { style, viewBox } = this.#graph.element;
    style.width = `${viewBox.baseVal.width * scale}px`;
    style.height = `${viewBox.baseVal.height * scale}px`;
    stage.scrollTo(
      centerX * stage.scrollWidth - clientWidth / 2,
      centerY * stage.scrollHeight - clientHeight / 2,
    );
  }

  /** Scroll as little as possible to show the first target, and each other one that fits too. */
  #reveal(targets) {
    if (targets.length > 0) {
      const view = this.element.getBoundingClientRect();
      const region = selectRegion(targets, view);
      const [x, y] = AXES.map((axis) => computeScrollOffset(region, view, axis));
      this.panBy(x, y);
    }
    this.#markHiddenContent();
  }

  #markHiddenContent() {
    const view = this.element.getBoundingClientRect();
    this.#graph.fadeCroppedText(view);
    const namedTargets = this.#targets.filter((target) => target.label);
    renderSignposts(namedTargets, view, (target) => this.#reveal([target]));
  }

  #handleWheel(event) {
    if (event.ctrlKey) {
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? WHEEL_ZOOM_FACTOR : 1 / WHEEL_ZOOM_FACTOR);
    }
  }

  #handlePointerMove(event) {
    // The browser scrolls by itself for touch.
    if (event.pointerType === "mouse" && event.buttons) {
      this.#dragDistance += Math.hypot(event.movementX, event.movementY);
      this.panBy(-event.movementX, -event.movementY);
    }
  }
}

/**
 * Return the rectangle to bring into `view`. It starts as the first target, and grows while it fits:
 * first by the highlighted cells, then by the rest of their nodes, and then by the operands.
 */
function selectRegion(targets, view) {
  let region = targets[0].element.getBoundingClientRect();
  const include = (element, axes) => {
    const extended = extendRectangle(region, element.getBoundingClientRect(), axes);
    const fits = axes.every((axis) => getLength(extended, axis) <= getLength(view, axis) - 1);
    region = fits ? extended : region;
    return fits;
  };

  const [first, ...others] = targets;
  const shown = [first, ...others.filter(({ element, style }) => style && include(element, AXES))];
  for (const { node } of shown) {
    for (const axis of AXES) {
      include(node, [axis]);
    }
  }
  for (const { element } of others) {
    include(element, AXES);
  }
  return region;
}

/** Return how far to scroll along `axis` to show `region` or, if it is too long, its start. */
function computeScrollOffset(region, view, axis) {
  const { start, end } = axis;
  const margin = clamp((getLength(view, axis) - getLength(region, axis)) / 2, 0, SCROLL_MARGIN);
  return Math.min(
    region[start] - view[start] - margin,
    Math.max(0, region[end] - view[end] + margin),
  );
}
