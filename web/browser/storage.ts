// Autosave, in IndexedDB. docs/formats.md describes the records.

export interface Work {
  id: string;
  name: string;
  /** A plan of web/protocol. */
  plan: object;
  undo?: object[];
  redo?: object[];
  files: File[];
  drafts?: [text: string, edited: string][];
  saved: number;
}

const version = 1;
const maxWorks = 40;

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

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

/** Stores a work and forgets the oldest ones. A full store shows only when the transaction ends. */
export async function saveWork(work: Work) {
  const store = await works("readwrite");
  const committed = new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(new Error(store.transaction.error?.name));
  });
  store.put(work);
  const keys = store.index("saved").getAllKeys();
  keys.onsuccess = () => {
    for (const id of keys.result.slice(0, -maxWorks)) store.delete(id);
  };
  await committed;
}

export async function loadWork(id: string): Promise<Work> {
  const work: Work | undefined = await settled((await works("readonly")).get(id));
  if (!work) throw new Error("this browser has no such saved work; to pass work on, use Share");
  return work;
}

/** Lists the works, the newest first. */
export async function listWorks() {
  const all: Work[] = await settled((await works("readonly")).index("saved").getAll());
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  return all.reverse().map(({ id, name, saved }) => ({ id, name, when: when.format(saved) }));
}
