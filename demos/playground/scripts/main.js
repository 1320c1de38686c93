// The playground's entry point: it connects the editor, the stored programs, Python and the panes.

import { addClickHandler, getElement, setEnabled, setStatus } from "./dom.js";
import { openDownloadDialog } from "./downloads.js";
import { Editor } from "./editor.js";
import { Interpreter } from "./interpreter.js";
import { encodeLink, isLinkId } from "./links.js";
import { renderMenu } from "./menu.js";
import { appendOutput, clearOutput, getOutput } from "./output.js";
import { getSelectedPane, selectPane } from "./panes.js";
import {
  createProgram,
  getProgramName,
  hasChangedInStorage,
  loadProgram,
  saveProgram,
} from "./programs.js";
import { hasDisplay, renderResult, setResultStale } from "./result.js";
import { deleteCode, hasUnstoredCode, readCode } from "./storage.js";

const DEFAULT_ID = "chain";
const NEW_PROGRAM_CODE = "# Untitled\nfrom autograd import Value, explain\n\n";

/** The program in the editor, as it was last opened or saved. `isEdited` is for this tab only. */
let program = { id: "", code: "", isEdited: false };
/** The run whose result is on screen. */
let lastRun = { code: "", result: {} };

const editor = new Editor(getElement("code-pane"), { onEdit: handleEdit, onRun: startRun });
const interpreter = new Interpreter({
  onProgress: showLoadingProgress,
  onLoad: hideLoadingProgress,
  onLoadFailure: showLoadFailure,
  onRunStart: () => setStatus("Running…"),
  onOutput: appendOutput,
  onResult: finishRun,
});

// Loading Python

function showLoadingProgress(byteCount) {
  getElement("start-failure").hidden = true;
  getElement("loading").hidden = false;
  getElement("progress").value = byteCount;
}

function hideLoadingProgress() {
  getElement("loading").hidden = true;
}

function showLoadFailure(reason) {
  hideLoadingProgress();
  getElement("start-failure-text").textContent = `Python did not load. ${reason}`;
  getElement("start-failure").hidden = false;
  setStatus("Check your connection, then press Retry.");
  renderControls();
}

// Running

function startRun() {
  if (interpreter.isBusy) return;
  clearOutput();
  setStatus("It will run once Python has loaded…");
  interpreter.run(editor.code);
  showResult(editor.code, {});
  selectPane("output");
}

function finishRun(result) {
  showResult(lastRun.code, result);
  setStatus(result.error ? "The program raised an error." : "Done.");
  if (hasDisplay(result) && getSelectedPane() === "output") selectPane("lesson");
}

function stopRun() {
  interpreter.stop();
  setStatus("Stopped.");
  renderControls();
}

/** Show `result` as that of `code`, which the student may have edited during the run. */
function showResult(code, result) {
  lastRun = { code, result };
  renderResult(result);
  editor.markErrorLine((code === editor.code && result.errorLine) || null);
  renderControls();
}

/** Update all that depends on the program, the storage or whether Python is busy. */
function renderControls() {
  setEnabled("run", !interpreter.isBusy);
  setEnabled("stop", interpreter.isBusy);
  setEnabled("delete", readCode(program.id) !== null);
  setResultStale(lastRun.result, lastRun.code !== editor.code);
  renderMenu(program.id);
  getElement("storage-failure").hidden = !hasUnstoredCode();
}

// Opening and saving

const getUrlId = () => location.hash.slice(1) || DEFAULT_ID;

/** Open the program that the URL names. This runs nothing: an example comes with its result. */
async function openProgram() {
  const id = getUrlId();
  const describeFailure = ({ message }) => ({ id, code: "", result: { error: message } });
  const opened = await loadProgram(id).catch(describeFailure);
  if (id !== getUrlId()) return;

  const { output = "", result = {} } = opened;
  interpreter.stop();
  editor.loadCode(opened.code);
  program = { id: opened.id, code: opened.code, isEdited: false };
  clearOutput();
  appendOutput(output);
  showResult(editor.code, result);
  selectPane(result.error ? "output" : "code");
  setStatus(describeOpenedProgram(id, result));
}

function describeOpenedProgram(id, result) {
  if (result.error) return "Choose a program from the menu.";
  if (isLinkId(id)) return "This code came from a link. Read it, then press Run.";
  return hasDisplay(result) ? "Change a number, and press Run." : "Press Run.";
}

/** Store the editor's code. Return whether that made a new program. */
function saveCode() {
  const previousId = program.id;
  program = { ...saveProgram(program, editor.code), isEdited: true };
  const isNew = program.id !== previousId;
  if (isNew) history.replaceState(null, "", `#${program.id}`);
  return isNew;
}

function handleEdit() {
  const isNew = saveCode();
  renderControls();
  if (interpreter.isBusy) return;
  const name = getProgramName(program.id);
  setStatus(isNew ? `Your copy is ${name} in the menu.` : `Editing ${name}.`);
}

/** If another tab overwrote what was typed in this one, save this tab's version separately. */
function handleStorageChange() {
  if (program.isEdited && hasChangedInStorage(program) && saveCode()) {
    setStatus(
      `Another tab changed this program. This tab's version is ${getProgramName(program.id)}.`,
    );
  }
  renderControls();
}

function deleteProgram() {
  if (!confirm(`Delete "${getElement("menu").selectedOptions[0].text}"? This cannot be undone.`))
    return;
  deleteCode(program.id);
  program.isEdited = false;
  location.replace(`#example=${DEFAULT_ID}`);
}

async function shareProgram() {
  const link = getElement("link");
  const status = getElement("share-status");
  link.value = await encodeLink(editor.code);
  status.textContent = "This link holds your code.";
  getElement("share-dialog").showModal();
  link.select();
  try {
    await navigator.clipboard.writeText(link.value);
    status.textContent = "Copied. This link holds your code.";
  } catch {
    // The browser refused, so the student copies the selected link.
  }
}

function navigateToProgram(id) {
  location.hash = id;
}

addClickHandler("run", startRun);
addClickHandler("stop", stopRun);
addClickHandler("retry", () => {
  setStatus("Press Run.");
  interpreter.start();
});
addClickHandler("undo", () => editor.undo());
addClickHandler("new", () => navigateToProgram(createProgram(NEW_PROGRAM_CODE)));
addClickHandler("delete", deleteProgram);
addClickHandler("share", shareProgram);
addClickHandler("download", () => {
  openDownloadDialog({ code: editor.code, output: getOutput(), result: lastRun.result });
});
addClickHandler("go-to-error", () => {
  selectPane("code");
  editor.focusLine(lastRun.result.errorLine);
});
getElement("actions").addEventListener("click", (event) =>
  event.currentTarget.togglePopover(false),
);
getElement("menu").addEventListener("change", (event) => navigateToProgram(event.target.value));
addEventListener("hashchange", openProgram);
addEventListener("storage", handleStorageChange);
addEventListener("beforeunload", (event) => hasUnstoredCode() && event.preventDefault());

await openProgram(); // first, so that its request does not queue behind Python's download
interpreter.start();
