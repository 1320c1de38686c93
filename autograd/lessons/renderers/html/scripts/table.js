/** The table of iterations. It never scrolls sideways, since that would cut its numbers. */

import { createElement } from "./dom.js";

/**
 * Show `rows`, whose first is the header, in `container`.
 *
 * A wide table is set in smaller text. Columns that still do not fit continue in another table
 * below, which repeats the first column.
 */
export function renderTable(container, rows) {
  container.replaceChildren();
  container.classList.remove("compact");
  const columnCount = rows[0]?.length ?? 0;
  let start = 1;
  while (start < columnCount) {
    const table = container.appendChild(createTable(rows, start));
    const isTooWide = () => table.offsetWidth > container.clientWidth;
    if (isTooWide()) {
      container.classList.add("compact");
    }
    let end = columnCount;
    while (end > start + 1 && isTooWide()) {
      for (const row of table.rows) {
        row.deleteCell(-1);
      }
      end -= 1;
    }
    start = end;
  }
}

/** Create a table of the first column, followed by the columns from index `start` on. */
function createTable(rows, start) {
  const rowElements = rows.map((texts) => {
    const cells = [texts[0], ...texts.slice(start)].map((text) => createElement("td", text));
    return createElement("tr", cells);
  });
  return createElement("table", rowElements);
}
