// The site's own files. In a page that was exported as one HTML file, they are inside it.

const packedFiles = [...document.querySelectorAll<HTMLLinkElement>("link[data-file]")];
const unpacked = new Map<string, string>();

export const standalone = packedFiles.length > 0;

export function siteURL(path: string): string {
  return unpacked.get(path) ?? path;
}

export async function siteFile(path: string, name = path): Promise<Response> {
  const response = await fetch(siteURL(path));
  if (!response.ok) throw new Error(`${name} could not be loaded (${response.status} ${response.statusText})`);
  return response;
}

export async function unpackSite() {
  for (const link of packedFiles) {
    const stream = (await fetch(link.href)).body?.pipeThrough(new DecompressionStream("gzip"));
    const blob = await new Response(stream, { headers: { "Content-Type": link.type } }).blob();
    unpacked.set(link.dataset.file ?? "", URL.createObjectURL(blob));
  }
}

/** Compiles a Go program while it downloads, and tells of each piece that arrives. */
export async function compile(path: string, arrived: (bytes: number) => void): Promise<WebAssembly.Module> {
  const response = await siteFile(path);
  // The browser caches compiled code only for the response itself, so a copy is counted.
  const counted = response.clone().body?.pipeTo(new WritableStream({ write: (piece) => arrived(piece.length) }));
  return (await Promise.all([WebAssembly.compileStreaming(response), counted]))[0];
}
