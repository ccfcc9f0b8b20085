// The engine's worker. It answers one request at a time; web/browser/engine.ts is its client.
import { failure, type Reply } from "./bridge";
import type { Request } from "./engine";
import { inPlace } from "./inplace";
import { liesInPlace } from "./large";
import { loadGo } from "./wasm";

let receive: (module: WebAssembly.Module) => void;
const started = new Promise<WebAssembly.Module>((resolve) => {
  receive = resolve;
})
  .then(loadGo)
  .then((run) => void run());

/** As in core/syntax. Checked here, more is refused before it is read. */
const maxMegabytes = 512;

/** Says that a request has brought files, and is not answered yet. */
let opening = false;

function tellProgress(progress: number) {
  if (opening) self.postMessage({ progress });
}

async function take(file: File, isOneOfMany: boolean): Promise<EngineFile> {
  // One that is not wanted goes by name alone, so that the page can list it.
  if (!passlensWanted(file.name)) return { name: file.name, data: new Uint8Array() };
  if (liesInPlace(file)) return inPlace(file, tellProgress);
  if (isOneOfMany) return inPlace(file, () => {});
  return { name: file.name, data: new Uint8Array(await file.arrayBuffer()) };
}

async function read(all: File[]): Promise<EngineFile[]> {
  const copied = all.filter((file) => passlensWanted(file.name) && !liesInPlace(file));
  const isTooMuch = (some: File[]) => some.reduce((sum, file) => sum + file.size, 0) > maxMegabytes * 2 ** 20;
  // The passes of XLA stay on the disk if they are too much to copy.
  const left = new Set(isTooMuch(copied) ? copied.filter((file) => passlensReadLater(file.name, file.size)) : []);
  if (isTooMuch(copied.filter((file) => !left.has(file)))) {
    throw new Error(`that is more than the limit of ${maxMegabytes} MB`);
  }
  return Promise.all(all.map((file) => take(file, left.has(file))));
}

async function answer({ method, json, files }: Request): Promise<Reply> {
  await started;
  let contents: EngineFile[];
  try {
    contents = await read(files);
  } catch (error) {
    return failure(error);
  }
  opening = files.length > 0;
  const reply = passlensEngine(method, json, contents);
  opening = false;
  const copy = (file: EngineFile, i: number) =>
    "data" in file ? new File([file.data], file.name) : (files[i] as File);
  const copies = reply.failed || reply.lacked ? [] : contents.map(copy);
  return { ...reply, json: new TextDecoder().decode(reply.json), files: copies };
}

// An exception here means that Go has died, most likely for lack of memory. Reported, it makes the client start over.
self.onmessage = ({ data }: MessageEvent<Request | WebAssembly.Module>) => {
  if (!("method" in data)) return receive(data);
  answer(data).then((reply) => self.postMessage(reply, { transfer: [reply.bytes.buffer] }), reportError);
};
