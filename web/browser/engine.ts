// The client of the engine's worker.
import { emit, type Reply } from "./bridge";
import { siteURL } from "./site";

export interface Request {
  method: string;
  json: string;
  files: File[];
}

interface Pending extends Request {
  resolve(reply: Reply | null): void;
}

// The first is with the worker. The others wait here, where a newer request can still take their place.
const queue: Pending[] = [];
let worker: Worker;
let program: Promise<WebAssembly.Module>;

/** Starts a worker, which takes requests at once and answers them when the program has come. */
export function start(compiled: Promise<WebAssembly.Module>) {
  const started = new Worker(siteURL("worker.js"));
  [worker, program] = [started, compiled];
  compiled.then((module) => started.postMessage(module));
  started.onmessage = ({ data }: MessageEvent<Reply | { progress: number }>) => {
    if ("progress" in data) return showProgress(data.progress);
    showProgress(0);
    queue.shift()?.resolve(data);
    sendNext();
  };
  started.onerror = (event) => {
    event.preventDefault();
    restart();
    emit({ type: "crash" });
  };
}

let shownProgress = 0;

function showProgress(share: number) {
  if (share !== shownProgress) emit({ type: "progress", x: share });
  shownProgress = share;
}

function sendNext() {
  if (!queue[0]) return;
  const { method, json, files } = queue[0];
  worker.postMessage({ method, json, files });
}

/** Sends a request. If another of its method is made before this one has started, the answer is null. */
export function call(method: string, json: string, files: File[] = []): Promise<Reply | null> {
  return new Promise((resolve) => {
    const idle = queue.length === 0;
    const overtaken = queue.findIndex((pending, i) => i > 0 && pending.method === method);
    if (overtaken > 0) queue.splice(overtaken, 1)[0]?.resolve(null);
    queue.push({ method, json, files, resolve });
    if (idle) sendNext();
  });
}

/** Ends whatever the engine is doing. The new one has no document. */
export function restart() {
  worker.terminate();
  showProgress(0);
  for (const pending of queue.splice(0)) pending.resolve(null);
  start(program);
}
