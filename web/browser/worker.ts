// The engine's worker. It answers one request at a time; web/browser/engine.ts is its client.
import { failure, type Reply } from "./bridge";
import type { Request } from "./engine";
import { loadGo } from "./wasm";

let receive: (module: WebAssembly.Module) => void;
const started = new Promise<WebAssembly.Module>((resolve) => {
  receive = resolve;
})
  .then(loadGo)
  .then((run) => void run());

/** As in core/syntax. Checked here, more is refused before it is read. */
const maxMegabytes = 512;

async function read(all: File[]) {
  const files = all.filter((file) => passlensWanted(file.name));
  if (files.reduce((sum, file) => sum + file.size, 0) > maxMegabytes * 2 ** 20) {
    throw new Error(`that is more than the limit of ${maxMegabytes} MB`);
  }
  // The others go by name alone, so that the page can list them.
  const content = async (file: File) => (passlensWanted(file.name) ? file.arrayBuffer() : new ArrayBuffer(0));
  return Promise.all(all.map(async (file) => ({ name: file.name, data: new Uint8Array(await content(file)) })));
}

async function answer({ method, json, files }: Request): Promise<Reply> {
  await started;
  let contents: Awaited<ReturnType<typeof read>>;
  try {
    contents = await read(files);
  } catch (error) {
    return failure(error);
  }
  const reply = passlensEngine(method, json, contents);
  const copies = reply.failed ? [] : contents.map(({ name, data }) => new File([data], name));
  return { ...reply, json: new TextDecoder().decode(reply.json), files: copies };
}

// An exception here means that Go has died, most likely for lack of memory. Reported, it makes the client start over.
self.onmessage = ({ data }: MessageEvent<Request | WebAssembly.Module>) => {
  if (!("method" in data)) return receive(data);
  answer(data).then((reply) => self.postMessage(reply, { transfer: [reply.bytes.buffer] }), reportError);
};
