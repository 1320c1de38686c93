/** The quiz's form, with a field for each entry of the answer. */

import { createElement, getElement } from "./dom.js";

const MAX_FIELDS_PER_LINE = 5; // for a vector, whose fields may wrap

export class AnswerForm {
  element = getElement("ask");
  #container = getElement("fields");
  #firstField = getElement("answer");
  #placeholder = this.#firstField.placeholder;

  get fields() {
    return [...this.#container.children];
  }

  get hasFocus() {
    return this.element.contains(document.activeElement);
  }

  /** Lay out empty fields for the answer that `key` grades. */
  reset(key) {
    const [rowCount, columnCount] = key.shape;
    const isScalar = rowCount * columnCount === 1;
    const others = Array.from({ length: rowCount * columnCount - 1 }, () => createElement("input"));
    this.#container.replaceChildren(this.#firstField, ...others);

    const fieldsPerLine = rowCount > 1 ? columnCount : Math.min(columnCount, MAX_FIELDS_PER_LINE);
    const fieldWidth = isScalar ? "11em" : "5em";
    this.#container.style.gridTemplateColumns = `repeat(${fieldsPerLine}, minmax(0, ${fieldWidth}))`;
    for (const [index, field] of this.fields.entries()) {
      field.value = "";
      field.autocomplete = "off";
      field.placeholder = isScalar ? this.#placeholder : "";
      field.setAttribute("aria-label", isScalar ? "Your answer" : key.entry_labels[index]);
    }
  }

  /** Return what is typed in each field. */
  getTexts() {
    return this.fields.map((field) => field.value.trim());
  }

  /** Whether the keyboard is in a field that has been filled in. */
  isFocusedFieldFilled() {
    return this.fields.some((field) => field === document.activeElement && field.value.trim());
  }

  focusField(index) {
    this.fields[index].focus();
  }
}
