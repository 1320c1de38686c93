/** The colours of each cell style, which Python shares with the pictures, and their legend. */

import { createElement, getElement } from "./dom.js";

/** Add a CSS class for each style. page.css reads the custom properties that it sets. */
export function installStyles(theme) {
  for (const [name, style] of Object.entries(theme.styles)) {
    const declarations = [
      `--color: ${style.color};`,
      `--background: ${style.background || "transparent"};`,
    ];
    if (style.is_bold) {
      declarations.push("font-weight: bold; --stroke-width: 3;");
    }
    if (style.is_italic) {
      declarations.push("font-style: italic; --dashes: 5 3;");
    }
    document.styleSheets[0].insertRule(`.${name} { ${declarations.join(" ")} }`);
  }
}

export function renderLegend(theme) {
  const items = Object.entries(theme.legend).map(([style, label]) =>
    createElement("li", label, style),
  );
  getElement("legend").replaceChildren(...items);
}
