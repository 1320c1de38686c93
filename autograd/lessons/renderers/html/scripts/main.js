/** The entry point: load the lesson's data and start the stepper. */

import { bindControls } from "./controls.js";
import { getElement } from "./dom.js";
import { Stepper } from "./stepper.js";
import { installStyles, renderLegend } from "./theme.js";

/** Decode the page's data, which is JSON, compressed with gzip and encoded in Base64. */
function loadPageData() {
  const binary = atob(getElement("data").textContent);
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function main() {
  const data = await loadPageData();
  installStyles(data.theme);
  renderLegend(data.theme);
  const stepper = new Stepper(data);
  bindControls(stepper);
  stepper.layOut();
}

await main();
