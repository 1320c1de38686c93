/** The caption for a node or a matrix entry that the reader has selected. */

import { getKeyframe } from "./tracks.js";

/**
 * Describe `selection` at `time`: its value, its formula, its chain rule and its source code.
 *
 * `selection` lists indices into `data.details`, joined by commas. A neuron has several.
 */
export function describeSelection(data, selection, time) {
  const details = selection.split(",").map((index) => data.details[index]);
  const isUpdated = data.steps[time - 1]?.kind === "update";
  const preface = isUpdated ? "Before the update:\n" : "";
  const [title, ...remarks] = details.flatMap(({ titles, working }) => [
    getKeyframe(titles, time).text,
    ...(working ? [preface + working] : []),
  ]);
  const statements = new Set(details.map((detail) => detail.code).filter(Boolean));
  return { title, remarks, code: [...statements].join("\n") };
}
