// The menu of programs. The build writes the examples into it, and this adds the stored programs.

import { getElement } from "./dom.js";
import { getProgramName } from "./programs.js";
import { listStoredIds, readCode } from "./storage.js";

const MAX_TITLE_LENGTH = 40;
const collator = new Intl.Collator("en", { numeric: true });

/** Return the first line of `code` that is not blank or an import. A comment ends at a colon. */
function extractTitle(code) {
  const lines = code.split("\n").map((line) => line.trim());
  const line = lines.find((candidate) => !/^(?:$|import |from )/.test(candidate)) ?? "";
  const title = line.startsWith("#") ? line.slice(1).split(":")[0].trim() : line;
  return title.slice(0, MAX_TITLE_LENGTH) || "Untitled";
}

const createOption = (id) =>
  new Option(`${getProgramName(id)}: ${extractTitle(readCode(id) ?? "")}`, id);

/** List the stored programs, and select the entry `selectedId`. */
export function renderMenu(selectedId) {
  const options = listStoredIds().map(createOption);
  options.sort((first, second) => collator.compare(first.text, second.text));
  const group = getElement("stored-programs");
  group.replaceChildren(...options);
  group.hidden = options.length === 0;
  getElement("menu").value = selectedId;
}
