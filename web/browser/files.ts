// The ways in which files come into the page and leave it.
import { type Bytes, element, emit, typing } from "./bridge";
import { isTyping } from "./dom";
import { filesAt, type Handle, noteHandles } from "./watch";

export const files = {
  /** The files of the open document, and those that the next "open" request takes. */
  current: [] as File[],
  offered: [] as File[],
  /** A run to compare with. */
  picked: [] as File[],
  /** A tensor for the simulator. */
  data: undefined as File | undefined,
};

/** The names of the files on offer, as the value of an event. */
export const offeredNames = () => files.offered.map((file) => file.name).join("\n");

/** As in web/engine, which refuses a lesson that is longer. */
const maxLessonBytes = 2 << 20;

const maxScriptBytes = 1 << 20;

function offerScript(file: File) {
  if (file.size > maxScriptBytes) return void emit({ type: "warning", value: "A script has at most 1 MB." });
  const reader = new FileReader(); // unlike text(), it knows UTF-16
  reader.onload = () => emit({ type: "scriptFile", handler: file.name, value: reader.result as string });
  reader.readAsText(file);
}

async function offer(offered: File[]) {
  if (!offered[0]) return;
  typing.flush();
  if (offered.length === 1 && /\.md$/i.test(offered[0].name)) {
    emit({ type: "lesson", value: await offered[0].slice(0, maxLessonBytes + 4).text() });
    return;
  }
  if (offered.length === 1 && /\.star$/i.test(offered[0].name)) {
    offerScript(offered[0]);
    return;
  }
  if (offered.length === 1 && (await holdsArguments(offered[0]))) {
    files.data = offered[0];
    emit({ type: "arguments" });
    return;
  }
  files.offered = offered;
  emit({ type: "files", value: offeredNames() });
}

/** Tells the simulator's inputs from a project, which may have arguments too, but also names its format. */
async function holdsArguments(file: File): Promise<boolean> {
  const start = await file.slice(0, 1024).text();
  if (!/^\s*\{\s*"arguments"\s*:/.test(start)) return false;
  return !/"format"\s*:/.test(await file.text());
}

function offerOther(picked: File[]) {
  if (!picked[0]) return;
  typing.flush();
  files.picked = picked;
  emit({ type: "other" });
}

/** What the browser's own picker is open for. */
let takePicked: (picked: File[]) => unknown = offer;

interface Pickers {
  showOpenFilePicker?(options: { multiple: boolean }): Promise<Handle[]>;
  showDirectoryPicker?(): Promise<Handle>;
}

/** Gives nothing if the browser has no picker of handles, or refuses it, as it does in a frame. */
async function pickHandles(kind: string): Promise<Handle[] | undefined> {
  const [pickers, start] = [window as Pickers, performance.now()];
  const quickestRefusalOfAUser = 300;
  try {
    if (kind === "file") return await pickers.showOpenFilePicker?.({ multiple: true });
    const folder = await pickers.showDirectoryPicker?.();
    return folder && [folder];
  } catch {
    return performance.now() - start > quickestRefusalOfAUser ? [] : undefined;
  }
}

export async function pick(wanted: "file" | "folder" | "data" | "other-file" | "other-folder") {
  const kind = wanted.replace("other-", "");
  const take = kind === wanted ? offer : offerOther;
  const chosen = kind === "data" ? undefined : await pickHandles(kind);
  if (!chosen) {
    takePicked = take;
    return element(`${kind}-picker`).click();
  }
  try {
    const picked = (await Promise.all(chosen.map((handle) => filesAt(handle)))).flat();
    noteHandles(picked, Promise.resolve(chosen));
    await take(picked);
  } catch (error) {
    emit({ type: "warning", value: `Could not open: ${error}` });
  }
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
  const handles = Promise.all(items.map(handleOf));
  const all = (await Promise.all(reads)).flat();
  noteHandles(all, handles);
  return all;
}

/** The item has to be asked while its event lasts. */
async function handleOf(item: DataTransferItem): Promise<Handle | null | undefined> {
  const holder = item as { getAsFileSystemHandle?(): Promise<Handle | null> };
  return isSecureContext ? holder.getAsFileSystemHandle?.().catch(() => null) : null;
}

/** The files of a picked folder have their paths for names. */
export function pickedIn(picker: HTMLInputElement): File[] {
  return [...(picker.files ?? [])].map((file) => new File([file], file.webkitRelativePath || file.name));
}

export function watchFiles() {
  for (const picker of document.querySelectorAll<HTMLInputElement>("body > input[type=file]")) {
    picker.onchange = () => {
      const picked = pickedIn(picker);
      if (picker.id === "data-picker") {
        files.data = picked[0];
        emit({ type: "data" });
      } else {
        takePicked(picked);
      }
      picker.value = "";
      takePicked = offer;
    };
    picker.oncancel = () => {
      takePicked = offer;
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
  for (const type of ["blur", "copy", "cut"]) addEventListener(type, () => emit({ type: "clipboard" }));
  addEventListener("paste", (event) => {
    if (!event.clipboardData || isTyping(event)) return;
    const text = event.clipboardData.getData("text/plain");
    if (text.startsWith("// Ops copied in Passlens")) return void emit({ type: "pasted", value: text });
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
