// The site's own files. In a page that was exported as one HTML file, they are inside it.
import type { Bytes } from "./bridge";

const packedFiles = [...document.querySelectorAll<HTMLLinkElement>("link[data-file]")];
const unpacked = new Map<string, string>();

export const standalone = packedFiles.length > 0;

export function siteURL(path: string): string {
  return unpacked.get(path) ?? path;
}

export async function siteFile(path: string, name = path): Promise<Response> {
  const response = await fetch(siteURL(path));
  if (!response.ok) throw new Error(`the site does not give "${name}" (${response.status} ${response.statusText})`);
  return response;
}

export async function unpackSite() {
  for (const link of packedFiles) {
    const stream = (await fetch(link.href)).body?.pipeThrough(new DecompressionStream("gzip"));
    const blob = await new Response(stream, { headers: { "Content-Type": link.type } }).blob();
    unpacked.set(link.dataset.file ?? "", URL.createObjectURL(blob));
  }
}

/**
 * Fetches and compiles a Go program, and tells of each piece that arrives. The page unpacks it, since not every
 * host compresses what it serves.
 */
export async function compile(name: string, arrived?: (bytes: number) => void): Promise<WebAssembly.Module> {
  const counter = new TransformStream<Bytes, Bytes>({
    transform(piece, output) {
      arrived?.(piece.length);
      output.enqueue(piece);
    },
  });
  const worker = new Worker(siteURL("unpack.js"));
  const answer = new Promise<WebAssembly.Module | string>((resolve) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => resolve(message ?? 'the site does not give "unpack.js"');
  });
  try {
    const { body } = await siteFile(`${name}.wasm.zstd`);
    const packed = await new Response(body?.pipeThrough(counter)).arrayBuffer();
    worker.postMessage(packed, [packed]);
    const module = await answer;
    if (typeof module === "string") throw new Error(module);
    return module;
  } finally {
    worker.terminate();
  }
}
