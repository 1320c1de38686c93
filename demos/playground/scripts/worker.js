// Python and Graphviz, in a worker. It receives code, and posts the messages that interpreter.js
// handles. The build copies this file unbundled, next to the files that it imports.

import createPyodideModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";
import { instance as loadGraphviz } from "./viz.js";

// The page can take this much output in each interval, and still respond to Stop.
const OUTPUT_INTERVAL_MS = 50;
const OUTPUT_BYTES_PER_INTERVAL = 500_000;
const MESSAGE_COST_BYTES = 1_000;

const decoder = new TextDecoder();
let outputBudget = 0;
let intervalEndTime = 0;

/** Post printed bytes. Like a terminal, it blocks a program that prints faster than it can show. */
function writeOutput(bytes) {
  if (outputBudget <= 0) {
    while (performance.now() < intervalEndTime); // a worker cannot sleep inside a call from Python
    intervalEndTime = performance.now() + OUTPUT_INTERVAL_MS;
    outputBudget = OUTPUT_BYTES_PER_INTERVAL;
  }
  outputBudget -= MESSAGE_COST_BYTES + bytes.length;
  postMessage({ type: "output", text: decoder.decode(bytes, { stream: true }) });
  return bytes.length;
}

function reportCrash(error) {
  postMessage({ type: "crash", reason: String(error) });
  // Until the page ends this worker, Pyodide's promises may reject with the same error.
  self.onunhandledrejection = (event) => event.preventDefault();
}

/** Return `action`, changed to report a rejection as a crash. */
function reportRejections(action) {
  return (...args) => {
    const promise = action(...args);
    promise.catch(reportCrash);
    return promise;
  };
}

const nativeFetch = fetch;
let downloadedByteCount = 0;

/** Fetch as usual, but post the progress, and reject if the status is an error. */
async function fetchWithProgress(...request) {
  const response = await nativeFetch(...request);
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}.`);
  const counter = new WritableStream({
    write(bytes) {
      downloadedByteCount += bytes.length;
      postMessage({ type: "progress", byteCount: downloadedByteCount });
    },
  });
  await response.clone().body.pipeTo(counter);
  return response;
}

/** Load Python and the packages, and return the Session of runtime/session.py. */
async function createSession() {
  // Pyodide reports no progress, and it waits for ever if its WebAssembly fails to load.
  self.fetch = reportRejections(fetchWithProgress);
  WebAssembly.instantiateStreaming = reportRejections(WebAssembly.instantiateStreaming);
  const [python, graphviz, packages] = await Promise.all([
    loadPyodide({ createPyodideModule, indexURL: new URL(".", import.meta.url).href }),
    loadGraphviz(),
    fetch(new URL("packages.zip", import.meta.url)).then((response) => response.arrayBuffer()),
  ]);
  self.fetch = nativeFetch;

  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  python.unpackArchive(packages, "zip", { extractDir });
  // As terminals, the streams are line-buffered and `fit` shows its progress bar.
  python.setStdout({ write: writeOutput, isatty: true });
  python.setStderr({ write: writeOutput, isatty: true });
  const renderDot = (source, format) => graphviz.renderString(source, { format });
  return python.pyimport("runtime.session").Session(renderDot);
}

function runProgram(session, code) {
  try {
    postMessage({ type: "result", result: JSON.parse(session.run_program(code)) });
    session.free_program();
    postMessage({ type: "idle" });
  } catch (error) {
    reportCrash(error);
  }
}

createSession().then((session) => {
  self.onmessage = ({ data: code }) => runProgram(session, code);
  postMessage({ type: "idle" });
}, reportCrash);
