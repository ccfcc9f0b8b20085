// Packs the page, its engine and a project into one HTML file that opens from a disk.
import type { Bytes } from "./bridge";
import { isWhole } from "./engine";
import { gzip } from "./files";
import { siteFile } from "./site";

function dataURL(blob: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
  });
}

async function inlined(path: string): Promise<string> {
  return dataURL(await (await siteFile(path)).blob());
}

async function styles(): Promise<string> {
  let css = await (await siteFile("page.css")).text();
  for (const [, font = ""] of [...css.matchAll(/url\("?([^")]+\.woff2)/g)])
    css = css.replace(font, await inlined(font));
  return dataURL(new Blob([css], { type: "text/css;charset=utf-8" }));
}

export async function standalonePage(project: Bytes): Promise<Blob> {
  const page = new DOMParser().parseFromString(await (await siteFile("index.html")).text(), "text/html");
  const add = (tag: string, attributes: Record<string, string>) => {
    const element = page.head.appendChild(page.createElement(tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  };
  for (const element of page.head.querySelectorAll("link, script, [http-equiv]")) element.remove();
  const nonce = crypto.getRandomValues(new BigUint64Array(2)).join("");
  add("meta", {
    "http-equiv": "Content-Security-Policy",
    content: `default-src data: blob:; script-src 'nonce-${nonce}' 'wasm-unsafe-eval'; worker-src blob:; object-src 'none'; base-uri 'none'; form-action 'none'`,
  });
  add("link", { rel: "icon", href: await inlined("icon.svg") });
  add("link", { rel: "stylesheet", href: await styles() });
  const pack = async (path: string, type: string, content: Blob) =>
    add("link", { "data-file": path, type, href: await dataURL(await gzip(content)) });
  await pack("served", "application/json", new Blob([project]));
  const programs: Record<string, string> = {
    "worker.js": "text/javascript",
    "unpack.js": "text/javascript",
    "app.wasm.zstd": "application/zstd",
  };
  if (isWhole()) programs["engine.wasm.zstd"] = "application/zstd";
  for (const [path, type] of Object.entries(programs)) await pack(path, type, await (await siteFile(path)).blob());
  add("script", { nonce, defer: "", src: await inlined("whole.js") });
  return new Blob(["<!doctype html>\n", page.documentElement.outerHTML]);
}
