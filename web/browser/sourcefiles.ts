// The source files that locations name: picking, reading and storing them. web/ui/host/sources.go has the other side.
import { element, emit } from "./bridge";
import { committed, settled } from "./database";
import { files, offeredNames, pickedIn } from "./files";
import { standalone } from "./site";

interface Sources {
  key: string;
  files: { name: string; text: string }[];
  chosen: Record<string, string> | null;
}

/** web/ui/source tells of these limits. */
const [maxFileBytes, maxBytes] = [16 << 20, 64 << 20];

async function readSources(names: string[]): Promise<Sources["files"]> {
  const wanted = new Set(names);
  const read: Sources["files"] = [];
  let room = maxBytes;
  for (const file of files.offered) {
    if (!wanted.has(file.name) || file.size > Math.min(room, maxFileBytes)) continue;
    room -= file.size;
    read.push({ name: file.name, text: await file.text() });
  }
  return read;
}

let database: Promise<IDBDatabase> | undefined;

function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open("passlens-sources", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("sources", { keyPath: "key" });
  return settled(request);
}

/** Makes one request, and waits for its transaction. */
async function transact<T>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  database ??= openDatabase();
  const store = (await database).transaction("sources", mode).objectStore("sources");
  const request = act(store);
  await committed(store);
  return request.result;
}

export async function deleteSources(key: string) {
  await transact("readwrite", (store) => store.delete(key));
}

async function storeSources(sources: Sources) {
  if (sources.files.length === 0 && !sources.chosen) return deleteSources(sources.key);
  await transact("readwrite", (store) => store.put(sources));
}

/** Only `passlens serve` has sources, and it answers only on this machine. */
async function listServedSources(): Promise<unknown> {
  if (standalone || !/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname)) return null;
  const response = await fetch("sources/index.json").catch(() => undefined);
  return response?.ok ? response.json().catch(() => null) : null;
}

export const sourceCommands = {
  readSources,
  storeSources,
  loadSources: (key: string) => transact("readonly", (store) => store.get(key)),
  listServedSources,
};

export function watchSourcePickers() {
  for (const picker of element("source-pickers").querySelectorAll("input")) {
    picker.onchange = () => {
      files.offered = pickedIn(picker);
      if (files.offered.length > 0) emit({ type: "sources", value: offeredNames() });
      picker.value = "";
    };
  }
}
