// The client of the engine's worker. It starts with the lean engine, and changes to the whole one when that is needed.
import { emit, failure, type Reply } from "./bridge";
import { compile, siteURL, standalone } from "./site";

export interface Request {
  method: string;
  json: string;
  files: File[];
}

interface Pending extends Request {
  resolve(reply: Reply | null): void;
}

/** A worker, which takes one request at a time and answers it when its program has come. */
class Engine {
  private worker = new Worker(siteURL("worker.js"));
  private answered = (_: Reply) => {};

  constructor(readonly program: Promise<WebAssembly.Module>) {
    program.then((module) => this.worker.postMessage(module));
    this.worker.onmessage = ({ data }: MessageEvent<Reply | { progress: number }>) => {
      showProgress("progress" in data ? data.progress : 0);
      if (!("progress" in data)) this.answered(data);
    };
    this.worker.onerror = (event) => {
      event.preventDefault();
      restart();
      emit({ type: "crash" });
    };
  }

  /** After `end`, the answer never comes. */
  ask({ method, json, files }: Request): Promise<Reply> {
    this.worker.postMessage({ method, json, files });
    return new Promise((resolve) => {
      this.answered = resolve;
    });
  }

  end() {
    this.worker.terminate();
  }
}

// The first is with the worker. The others wait here, where a newer request can still take their place.
const queue: Pending[] = [];
let engine: Engine;
/** The whole engine, while it is on trial. */
let successor: Engine | undefined;
let wholeProgram: Promise<WebAssembly.Module> | undefined;

/** What another engine must be told to stand where this one does. */
let journal: { files?: File[]; plan?: string; ready?: number; readDump?: boolean; run?: string } = {};

export const isWhole = () => engine.program === wholeProgram;

export function start(program: Promise<WebAssembly.Module>) {
  engine = new Engine(program);
  journal = {};
}

let shownProgress = 0;

function showProgress(share: number) {
  if (share !== shownProgress) emit({ type: "progress", x: share });
  shownProgress = share;
}

function note({ method, json }: Request, reply: Reply) {
  if (reply.failed) return;
  if (method === "open" || method === "reopen") journal = { files: reply.files ?? [] };
  if (method === "follow" && json !== journal.plan) journal.run = undefined;
  if (method === "simulate") journal.run = json;
  if (method === "follow") Object.assign(journal, { plan: json, ready: JSON.parse(reply.json).Ready });
  if (method === "readDump") journal.readDump = true;
}

async function catchUp(other: Engine, next: Request) {
  const { files, plan, ready = 0, readDump, run } = journal;
  if (files) await other.ask({ method: "open", json: "{}", files });
  for (let done = !plan; plan && !done; ) {
    const timeline = JSON.parse((await other.ask({ method: "follow", json: plan, files: [] })).json);
    done = timeline.Done !== false || timeline.Ready >= ready;
  }
  if (readDump) await other.ask({ method: "readDump", json: "{}", files: [] });
  // A check takes the place of the last run.
  if (run && next.method !== "checkSteps") await other.ask({ method: "simulate", json: run, files: [] });
}

/** Gives a request to the whole engine, which stays. If files fail to open, the lean one still has the document. */
async function askWhole(request: Pending): Promise<Reply> {
  wholeProgram ??= compile("engine");
  const fault = await wholeProgram.then(
    () => undefined,
    (error) => (standalone ? "an exported page lacks it" : error.message),
  );
  if (fault || queue[0] !== request) {
    if (fault) wholeProgram = undefined;
    return failure(`this needs the part of Passlens that loads on demand, but ${fault}`);
  }
  const whole = new Engine(wholeProgram);
  successor = whole;
  if (request.method !== "open") await catchUp(whole, request);
  const reply = await whole.ask(request);
  successor = undefined;
  const isKept = request.method !== "open" || !reply.failed;
  (isKept ? engine : whole).end();
  if (isKept) engine = whole;
  return reply;
}

async function sendNext() {
  const request = queue[0];
  if (!request) return;
  let reply = await engine.ask(request);
  if (reply.lacked) reply = await askWhole(request);
  if (queue[0] !== request) return; // the engine was restarted meanwhile
  note(request, reply);
  queue.shift();
  request.resolve(reply);
  void sendNext();
}

/** Sends a request. If another of its method is made before this one has started, the answer is null. */
export function call(method: string, json: string, files: File[] = []): Promise<Reply | null> {
  return new Promise((resolve) => {
    const idle = queue.length === 0;
    const overtaken = queue.findIndex((pending, i) => i > 0 && pending.method === method);
    if (overtaken > 0) queue.splice(overtaken, 1)[0]?.resolve(null);
    queue.push({ method, json, files, resolve });
    if (idle) void sendNext();
  });
}

/** Ends whatever the engine is doing. The new one has no document. */
export function restart() {
  engine.end();
  successor?.end();
  showProgress(0);
  for (const pending of queue.splice(0)) pending.resolve(null);
  start(engine.program);
}
