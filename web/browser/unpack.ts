// A worker that unpacks and compiles one Go program. It is then ended, which frees the memory that this took.
import { ZSTDDecoder } from "zstddec";
import { addReturns } from "./returns";

// The decoder fetches its own code from a data: address, which a content security policy may forbid.
self.fetch = async (address) => {
  const code = atob(String(address).replace(/^.*,/, ""));
  const bytes = new Uint8Array(code.length).map((_, i) => code.charCodeAt(i));
  return new Response(bytes);
};

const decoder = new ZSTDDecoder();
const ready = decoder.init();

async function compile(packed: ArrayBuffer): Promise<WebAssembly.Module> {
  await ready;
  const program = decoder.decode(new Uint8Array(packed)) as Uint8Array<ArrayBuffer>;
  addReturns(program);
  return new WebAssembly.Module(program);
}

self.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
  compile(data).then(
    (module) => self.postMessage(module),
    (error) => self.postMessage(String(error)),
  );
};
