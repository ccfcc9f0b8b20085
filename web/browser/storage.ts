// Autosave, in IndexedDB. docs/formats.md describes the records.
import { emit } from "./bridge";
import { committed, settled } from "./database";
import { liesInPlace, sizeOf, standsIn, storable } from "./large";
import { forget, keep, namesUnder, recall } from "./settings";

/** What the page's Go code stores. Only it looks into the plans. */
export interface Content {
  name: string;
  plan: object;
}

interface Work extends Content {
  id: string;
  files: File[];
  saved: number;
  writer?: string;
}

/** A tab's claim to a record: it may write while the record is as it was read, or as this claim last left it. */
export interface Claim {
  id: string;
  read: number;
  writer: string;
  /** Says that the store has the files. */
  stored: boolean;
}

interface Change {
  claim: Claim;
  content: Content;
  saved: number;
}

const version = 1;
const unsavedPrefix = "unsaved-";

const randomID = () => crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36) ?? "";

export const newClaim = (id = "", read = 0): Claim => ({ id, read, writer: randomID(), stored: id !== "" });

let database: Promise<IDBDatabase> | undefined;

async function works(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open("passlens", version);
    request.onupgradeneeded = () =>
      request.result.createObjectStore("works", { keyPath: "id" }).createIndex("saved", "saved");
    database = settled(request);
  }
  return (await database).transaction("works", mode).objectStore("works");
}

async function allWorks(): Promise<Work[]> {
  return settled((await works("readonly")).index("saved").getAll());
}

/** Writes a change to the record of its claim, or to a new one if another tab has written there since. */
async function write({ claim, content, saved }: Change, files?: File[]) {
  const store = await works("readwrite");
  const request: IDBRequest<Work | undefined> = store.get(claim.id);
  request.onsuccess = () => {
    const stored = request.result;
    const own = stored?.writer === claim.writer;
    const kept = files ?? stored?.files;
    if (!kept || (own && !files && stored.saved >= saved)) return;
    if (!claim.id || (stored && !own && stored.saved !== claim.read)) claim.id = randomID();
    store.put({ ...content, id: claim.id, files: kept, saved, writer: claim.writer });
  };
  await committed(store);
}

async function sameFiles(these: File[], those: File[]): Promise<boolean> {
  const outline = (files: File[]) => JSON.stringify(files.map((file) => [file.name, sizeOf(file)]));
  if (outline(these) !== outline(those)) return false;
  if (these.some((file) => file.size > 0 && liesInPlace(file))) return false; // too much to read for that
  const bytesOf = async (files: File[]) => new Blob(files).arrayBuffer();
  return indexedDB.cmp(await bytesOf(these), await bytesOf(those)) === 0;
}

/** Claims the record that holds the very same already, as when a file is opened a second time. */
async function claimTwin({ claim, content }: Change, files: File[]) {
  for (const work of await allWorks()) {
    const { id, files: stored, saved, writer: _, ...rest } = work;
    if (JSON.stringify(rest) !== JSON.stringify(content)) continue;
    if (!(await sameFiles(files, stored).catch(() => false))) continue;
    Object.assign(claim, { id, read: saved });
    return;
  }
}

let writing: Promise<unknown> = Promise.resolve();
/** The latest change, until it is stored. */
let unsaved: Change | undefined;
let askedToPersist = false;

/** Stores a work, and returns its ID. */
export function saveWork(claim: Claim, content: Content, opened: File[]): Promise<string> {
  const files = opened.map(storable);
  const absent = files.find((file) => standsIn(file, "absent"));
  if (absent && !claim.stored) {
    const value = `${absent.name} is too large to autosave. Your work on it is kept, and a reload asks for the file again.`;
    emit({ type: "notice", value });
  }
  const change = { claim, content, saved: Date.now() };
  unsaved = change;
  const written = writing.then(async () => {
    if (unsaved !== change && unsaved?.claim === claim && claim.stored) return claim.id; // a newer one follows
    if (!claim.id) await claimTwin(change, files);
    await write(change, files);
    claim.stored = true;
    if (unsaved === change) {
      unsaved = undefined;
      forget(unsavedPrefix + claim.writer);
    }
    return claim.id;
  });
  writing = written.catch(() => {});
  // Without this a browser may clear the store when the disk runs low.
  if (!askedToPersist) navigator.storage?.persist?.().catch(() => {});
  askedToPersist = true;
  return written;
}

/**
 * A page that is going away cannot wait for IndexedDB, so it leaves its last change in localStorage, for the next page
 * to store. The result says whether nothing is at risk.
 */
export function setAside(): boolean {
  if (!unsaved) return true;
  const name = unsavedPrefix + unsaved.claim.writer;
  return unsaved.claim.stored && keep({ name, value: JSON.stringify(unsaved) });
}

async function storeWhatWasSetAside() {
  await writing;
  for (const name of namesUnder(unsavedPrefix)) {
    try {
      await write(JSON.parse(recall(name)));
      forget(name);
    } catch (error) {
      console.warn(error); // it stays for a later try, and must not lock the user out of the stored work
    }
  }
}

export async function loadWork(id: string): Promise<Work> {
  await storeWhatWasSetAside();
  const work: Work | undefined = await settled((await works("readonly")).get(id));
  if (!work) throw new Error("this browser has no such saved work; to pass work on, use Share");
  return work;
}

export async function deleteWork(id: string) {
  const store = await works("readwrite");
  store.delete(id);
  await committed(store);
}

/** Lists the works, the newest first. */
export async function listWorks() {
  await storeWhatWasSetAside();
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (await allWorks()).reverse().map(({ id, name, saved }) => ({ id, name, when: when.format(saved) }));
}
