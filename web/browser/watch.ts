// Notices that the files of a document are rewritten: through their handles, or through `passlens serve --watch`.
import { emit } from "./bridge";
import { liesInPlace } from "./large";
import { filesOf, rewrites, served } from "./sets";

export type Handle = FileSystemFileHandle | FileSystemDirectoryHandle;

/** The handles of some files, and their stamp when those were brought. */
type Held = Promise<{ watched: Handle[]; stamp: string } | undefined>;

export const handles = new WeakMap<File[], Held>();

const stampOf = (files: File[]) =>
  JSON.stringify(files.map(({ name, size, lastModified }) => [name, size, lastModified]).sort());

const look = async (watched: Handle[]) => (await Promise.all(watched.map((handle) => filesAt(handle)))).flat();

/** A project is not watched, since it is the page itself that writes those. */
export function noteHandles(files: File[], found: Promise<(Handle | null | undefined)[]>) {
  const hold = async () => {
    const all = await found;
    const watched = all.filter((handle) => handle && !handle.name.endsWith(".passlens")) as Handle[];
    return watched.length === all.length ? { watched, stamp: stampOf(await look(watched)) } : undefined;
  };
  handles.set(
    files,
    hold().catch(() => undefined),
  );
}

/** As in core/read: of a folder's other files, only the names count. */
const wantedInFolder =
  /(\.(mlir|hlo|log|txt|tflite|mlirbc)|saved_model\.pb(txt)?|variables\.(index|data-[^/]*))(\.(gz|xz|zst))?$/;

export async function filesAt(handle: Handle, folder = ""): Promise<File[]> {
  const name = folder + handle.name;
  if (handle.kind === "file") {
    if (folder && !wantedInFolder.test(name)) return [new File([], name, { lastModified: 0 })];
    const file = await handle.getFile();
    return [new File([file], name, { lastModified: file.lastModified })];
  }
  const inside: Promise<File[]>[] = [];
  for await (const entry of (handle as unknown as { values(): AsyncIterable<Handle> }).values()) {
    inside.push(filesAt(entry, `${name}/`));
  }
  return (await Promise.all(inside)).flat();
}

async function haveSameBytes(these: File[], those: File[]): Promise<boolean> {
  const byName = new Map(those.map((file) => [file.name, file]));
  if (these.length !== those.length || these.some(liesInPlace)) return false;
  for (const file of these) {
    const other = byName.get(file.name);
    if (other?.size !== file.size) return false;
    if (indexedDB.cmp(await file.arrayBuffer(), await other.arrayBuffer()) !== 0) return false;
  }
  return true;
}

/** The watches of one document. */
export class Watcher {
  private stopped = false;
  private server?: EventSource;

  constructor(private open: () => File[]) {
    rewrites.latest.clear();
    rewrites.earlier = [];
  }

  stop() {
    this.stopped = true;
    this.server?.close();
  }

  private tell(set: string, server: string, broken: boolean) {
    if (!this.stopped) emit({ type: "watching", value: set, fields: { server, broken: broken ? "1" : "" } });
  }

  /** A first look is no news unless it finds other bytes. */
  private async offer(set: string, files: File[], isFirstLook: boolean) {
    const open = filesOf(set, this.open());
    const same = await haveSameBytes(files, open).catch(() => false);
    if (this.stopped || (isFirstLook && same)) return;
    rewrites.latest.set(set, files);
    const [when, inPlace] = [new Date().toLocaleTimeString(), open.some(liesInPlace)];
    emit({ type: "rewritten", value: set, fields: { when, same: same ? "1" : "", inPlace: inPlace ? "1" : "" } });
  }

  /** Browsers tell of no changes, so this looks. A change counts once two looks in a row have found the same. */
  async poll(set: string, held?: Held) {
    const { watched, stamp: opened } = (await held) ?? {};
    if (!watched) return;
    const [shortestPause, missesOfALoss] = [250, 8];
    let [offered, last, misses, pause] = [opened, "", 0, shortestPause];
    this.tell(set, "", false);
    while (!this.stopped) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      const start = performance.now();
      const files = await look(watched).catch(() => undefined);
      pause = Math.min(Math.max(shortestPause, 10 * (performance.now() - start)), 3000); // a folder can be large
      if (files ? misses >= missesOfALoss : misses + 1 === missesOfALoss) this.tell(set, "", !files);
      misses = files ? 0 : misses + 1;
      const stamp = files ? stampOf(files) : "";
      if (files && stamp === last && stamp !== offered) {
        offered = stamp;
        await this.offer(set, files, false);
      }
      last = stamp;
    }
  }

  /** Work that was stored follows only the server whose paths have the mark that it knows. */
  listen(known: string) {
    const server = new EventSource("changes");
    const stamps = new Map<string, string>();
    let reading = Promise.resolve();
    this.server = server;
    server.onerror = () => {
      for (const set of stamps.keys()) this.tell(set, "", true);
    };
    server.onmessage = ({ data }) => {
      const { mark, paths }: { mark: string; paths: { name: string; stamp: string }[] } = JSON.parse(data);
      known ||= mark;
      if (mark !== known) return server.close();
      for (const [i, { name, stamp }] of paths.entries()) {
        const set = i === 0 ? "" : "2";
        const before = stamps.get(set);
        stamps.set(set, stamp);
        this.tell(set, mark, stamp === "");
        const isTooLargeToCheck = before === undefined && filesOf(set, this.open()).some(liesInPlace);
        if (stamp === "" || stamp === before || isTooLargeToCheck) continue;
        const read = async () => this.offer(set, await served(set, name), before === undefined);
        reading = reading.then(read).catch(() => void stamps.set(set, ""));
      }
    };
  }
}
