// The page's handle on Python, which runs in worker.js so that it can be stopped.

const STACK_OVERFLOW_PATTERN = /call stack|recursion/; // as each browser words it
const DEPTH_ADVICE =
  "A browser's stack is small. Look for deep recursion, or for objects nested about 1,000 deep.";

export class Interpreter {
  #listener;
  #worker = null;
  /** "stopped", "loading", "idle", "running", or "freeing" the objects of a finished program. */
  #state = "stopped";
  /** Code that is waiting for the state "idle". */
  #queuedCode = null;

  /**
   * `listener` has these methods:
   *
   *   onProgress(byteCount)    Python is loading, and `byteCount` bytes have arrived
   *   onLoad()                 Python has loaded
   *   onLoadFailure(reason)    Python did not load, and any queued run is cancelled
   *   onRunStart()
   *   onOutput(text)
   *   onResult(result)
   */
  constructor(listener) {
    this.#listener = listener;
  }

  /** Whether a program is running or queued. */
  get isBusy() {
    return this.#state === "running" || this.#queuedCode !== null;
  }

  /** Load Python, unless it is loaded or loading. */
  start() {
    if (this.#state !== "stopped") return;
    // A worker that starts from a blob inherits the page's policy of asking no other host.
    const source = `import ${JSON.stringify(new URL("worker.js", import.meta.url))};`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    this.#worker = new Worker(url, { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#handleMessage(data);
    this.#worker.onerror = ({ message }) => this.#handleCrash(message ?? "A script did not load.");
    this.#state = "loading";
    this.#listener.onProgress(0);
  }

  /** Run `code` as soon as Python is idle. */
  run(code) {
    this.#queuedCode = code;
    this.start();
    this.#sendQueuedCode();
  }

  /** End the running program, or cancel the queued one. */
  stop() {
    this.#queuedCode = null;
    if (this.#state !== "running") return;
    this.#terminateWorker();
    this.start();
  }

  #sendQueuedCode() {
    if (this.#state !== "idle" || this.#queuedCode === null) return;
    this.#worker.postMessage(this.#queuedCode);
    this.#queuedCode = null;
    this.#state = "running";
    this.#listener.onRunStart();
  }

  #terminateWorker() {
    this.#worker.onmessage = null;
    this.#worker.onerror = null;
    this.#worker.terminate();
    this.#state = "stopped";
  }

  #handleMessage(message) {
    switch (message.type) {
      case "progress":
        if (this.#state === "loading") this.#listener.onProgress(message.byteCount);
        break;
      case "idle":
        if (this.#state === "loading") this.#listener.onLoad();
        this.#state = "idle";
        this.#sendQueuedCode();
        break;
      case "output":
        // A crash while freeing prints a stack trace, which is not the program's output.
        if (this.#state === "running") this.#listener.onOutput(message.text);
        break;
      case "result":
        this.#state = "freeing";
        this.#listener.onResult(message.result);
        break;
      case "crash":
        this.#handleCrash(message.reason);
        break;
    }
  }

  /** Report a failure to load, or else restart Python. A crash after the result is not reported. */
  #handleCrash(reason) {
    const state = this.#state;
    this.#terminateWorker();
    if (state === "loading") {
      this.#queuedCode = null;
      this.#listener.onLoadFailure(reason);
      return;
    }
    this.start();
    if (state === "running") {
      const advice = STACK_OVERFLOW_PATTERN.test(reason) ? `\n${DEPTH_ADVICE}` : "";
      this.#listener.onResult({
        error: `Python crashed and has been restarted. ${reason}${advice}`,
      });
    }
  }
}
