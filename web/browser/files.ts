// The ways in which files come into the page and leave it.
import { type Bytes, element, emit, typing } from "./bridge";
import { isTyping } from "./dom";

/** The files of the open document, those that the next "open" request takes, and a tensor for the simulator. */
export const files = { current: [] as File[], offered: [] as File[], data: undefined as File | undefined };

/** As in web/engine, which refuses a lesson that is longer. */
const maxLessonBytes = 2 << 20;

async function offer(offered: File[]) {
  if (!offered[0]) return;
  typing.flush();
  if (offered.length === 1 && /\.md$/i.test(offered[0].name)) {
    emit({ type: "lesson", value: await offered[0].slice(0, maxLessonBytes + 4).text() });
    return;
  }
  if (offered.length === 1 && (await holdsArguments(offered[0]))) {
    files.data = offered[0];
    emit({ type: "arguments" });
    return;
  }
  files.offered = offered;
  emit({ type: "files" });
}

/** Tells the simulator's inputs from a project, which may have arguments too, but also names its format. */
async function holdsArguments(file: File): Promise<boolean> {
  const start = await file.slice(0, 1024).text();
  if (!/^\s*\{\s*"arguments"\s*:/.test(start)) return false;
  return !/"format"\s*:/.test(await file.text());
}

export function pick(kind: "file" | "folder" | "data") {
  element(`${kind}-picker`).click();
}

async function filesIn(entry: FileSystemEntry): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found;
    found.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}

async function dropped(transfer: DataTransfer): Promise<File[]> {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const reads = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : [item.getAsFile() as File];
  });
  return (await Promise.all(reads)).flat();
}

export function watchFiles() {
  for (const picker of document.querySelectorAll<HTMLInputElement>("body > input[type=file]")) {
    picker.onchange = () => {
      const picked = [...(picker.files ?? [])].map((file) => new File([file], file.webkitRelativePath || file.name));
      if (picker.id === "data-picker") {
        files.data = picked[0];
        emit({ type: "data" });
      } else {
        offer(picked);
      }
      picker.value = "";
    };
  }
  // These capture, so that the editor does not take a dropped file for text to insert.
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    dropped(event.dataTransfer).then(offer, (error) => emit({ type: "warning", value: String(error) }));
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, { capture: true });
  addEventListener("paste", (event) => {
    if (!event.clipboardData || isTyping(event)) return;
    const text = event.clipboardData.getData("text/plain");
    const pasted = [...event.clipboardData.files];
    offer(pasted.length > 0 || !text.trim() ? pasted : [new File([text], "pasted.mlir")]);
  });
}

export function download(name: string, content: Bytes | Blob) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Draws an SVG at twice its size, or as large as a canvas can be. */
export async function rasterize(svg: Bytes): Promise<Blob> {
  const [maxSide, maxArea] = [16_000, 64_000_000];
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode();
  const { width, height } = image;
  const scale = Math.min(2, maxSide / Math.max(width, height), Math.sqrt(maxArea / (width * height)));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return canvas.convertToBlob();
}

export function gzip(content: Blob): Promise<Blob> {
  return new Response(content.stream().pipeThrough(new CompressionStream("gzip"))).blob();
}

/** Returns a project as gzip in base64url, or "" if that is longer than the limit. */
export async function packLink(project: Bytes, limit: number): Promise<string> {
  const packed = new Uint8Array(await (await gzip(new Blob([project]))).arrayBuffer());
  if ((packed.length * 4) / 3 > limit) return "";
  const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export function unpackLink(text: string): File {
  try {
    const packed = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    return new File([Uint8Array.from(packed, (char) => char.charCodeAt(0))], "the link");
  } catch {
    throw new Error("the link is damaged");
  }
}
