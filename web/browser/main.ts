// Starts the page, and carries out what its Go code asks for. web/ui/host describes each command.
import { type Bytes, element, emit, enterGo, type Fault, failure, type Reply, typing } from "./bridge";
import { paint, setStyles, watchGestures } from "./canvas";
import { patch, watchPage } from "./dom";
import type { TextView } from "./editor";
import * as engine from "./engine";
import { download, files, packLink, pick, rasterize, unpackLink, watchFiles } from "./files";
import { completed, received, restored, standsIn } from "./large";
import type { ScriptView } from "./script";
import { type FileSet, filesOf, gather, keepEarlier } from "./sets";
import { keep, recall } from "./settings";
import { compile, siteFile, standalone, unpackSite } from "./site";
import { deleteSources, sourceCommands, watchSourcePickers } from "./sourcefiles";
import { standalonePage } from "./standalone";
import { type Content, deleteWork, listWorks, loadWork, newClaim, saveWork, setAside } from "./storage";
import { loadGo } from "./wasm";
import { handles, Watcher } from "./watch";

// These are fetched when they are first needed, or once the page is idle.
const markdown = () => import("./markdown");
let editorModule: Promise<typeof import("./editor")> | undefined;

/** All callers wait on one promise, since two imports may finish in either order. */
function editor() {
  editorModule ??= import("./editor");
  return editorModule;
}

let scriptModule: Promise<typeof import("./script")> | undefined;

function scriptEditor() {
  scriptModule ??= import("./script");
  return scriptModule;
}

/** The claim of the open document to its autosave, and those that come with files on offer. */
let claim = newClaim();
const claims = new WeakMap<File[], typeof claim>();

let watcher: Watcher | undefined;
/** The files that were last given to the engine, as the user brought them, and the open ones that they replaced. */
const last = { opened: [] as File[], replaced: [] as File[] };
/** For files on offer, the set that the user has picked. */
const picks = new WeakMap<File[], { set: string; picked: File[] }>();

const commands: Record<string, (argument: never, bytes: Bytes) => unknown> = {
  ...sourceCommands,
  patch,
  setStyles,
  pick,
  readData: () => files.data?.arrayBuffer(),
  listWorks,
  deleteWork: async (id: string) => void (await Promise.all([deleteWork(id), deleteSources(`work=${id}`)])),
  report: (text: string) => console.error(text),
  wait: (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
  restart: engine.restart,
  setAddress: ({ fragment, title, push }: { fragment: string; title: string; push: boolean }) => {
    history[push ? "pushState" : "replaceState"](null, "", `#${fragment}`);
    document.title = title;
  },
  setFlags: (flags: Record<string, string>) => {
    Object.assign(document.documentElement.dataset, flags);
    fetchTheRestIf(flags.busy === "false");
  },
  keep: (setting: { name: string; value: string }) => void keep(setting),
  recall,
  // The element may come with the patch that follows.
  focus: (id: string) => queueMicrotask(() => moveFocus(document.getElementById(id))),
  requestFrame: () => void requestAnimationFrame(frame),
  listSite: async (folder: string) => (await siteFile(`${folder}/index.json`)).json(),
  readSiteText: async ({ path, name }: { path: string; name: string }) => (await siteFile(path, name)).text(),
  renderMarkdown: async (texts: string[]) => {
    const { render } = await markdown();
    return Object.fromEntries(texts.map((text) => [text, render(text)]));
  },
  offerBytes: (name: string, content: Bytes) => {
    files.offered = [new File([content], name)];
  },
  offerPath: async ({ path, name }: { path: string; name: string }) => {
    files.offered = [await received(await siteFile(path, name), name)];
  },
  offerLink: (text: string) => {
    files.offered = [unpackLink(text)];
  },
  offerWork: async (id: string) => {
    const work = await loadWork(id);
    const stored = await Promise.all(work.files.map(restored));
    files.offered = stored;
    claims.set(stored, newClaim(id, work.saved));
    const absent = stored.filter((file) => standsIn(file, "absent")).map(({ name }) => name);
    return { ...work, files: undefined, absent };
  },
  completeWork: async (id: string) => {
    const work = await loadWork(id);
    const whole = completed(await Promise.all(work.files.map(restored)), files.offered);
    if (!whole) return false;
    files.offered = whole;
    claims.set(whole, newClaim(id, work.saved));
    return true;
  },
  offerCurrent: () => {
    files.offered = files.current;
    claims.set(files.current, claim);
  },
  offerSets: async (sets: FileSet[]) => {
    const picked = files.picked;
    files.offered = await gather(sets, files.current, picked);
    const set = sets.find(({ from }) => from === "picked")?.name;
    if (set) picks.set(files.offered, { set, picked });
  },
  watch: ({ served, server }: { served: boolean; server: string }) => {
    watcher?.stop();
    watcher = new Watcher(() => files.current);
    if (served || server) watcher.listen(server);
    void watcher.poll("", handles.get(last.opened));
  },
  keepEarlier: (set: string) => keepEarlier(filesOf(set, last.replaced.splice(0))),
  autosave: (content: Content) => saveWork(claim, content, files.current),
  download,
  downloadPNG: async (name: string, svg: Bytes) => download(name, await rasterize(svg)),
  downloadHTML: async (name: string, project: Bytes) => download(name, await standalonePage(project)),
  makeLink: async (limit: number, project: Bytes) => {
    const packed = await packLink(project, limit);
    return packed && new URL(`#project=${packed}`, location.href).href;
  },
  openTab: (link: string) => {
    const tab = window.open(link);
    if (tab) tab.opener = null;
    return tab !== null;
  },
  copy: (text: string) => navigator.clipboard.writeText(text),
  showText: async (view: TextView) => (await editor()).show(view),
  showScript: async (view: ScriptView) => (await scriptEditor()).show(view),
  focusScript: async () => (await scriptEditor()).focus(),
  markKin: async (ops: number[] | null) => (await editor()).markKin(ops),
  selectText: async (op: number) => (await editor()).select(op),
  markText: async (fault: Fault | null) => (await editor()).mark(fault),
};

/** An element that is hidden, as the graph is behind the text, leaves the keys to the page. */
function moveFocus(to: HTMLElement | null) {
  const from = document.activeElement;
  to?.focus();
  if (to?.checkVisibility({ visibilityProperty: true }) === false && from instanceof HTMLElement) from.blur();
}

function frame(time: number) {
  emit({ type: "frame", x: time });
}

async function send(method: string, json: string, bytes: Bytes): Promise<Reply | null> {
  const command = commands[method];
  if (command) {
    const result = await command(JSON.parse(json) as never, bytes);
    if (result instanceof ArrayBuffer) return { json: "null", bytes: new Uint8Array(result), failed: false };
    return { json: JSON.stringify(result ?? null), bytes: new Uint8Array(), failed: false };
  }
  if (method !== "open" && method !== "reopen") return engine.call(method, json);
  const offered = files.offered;
  const reply = await engine.call(method, json, offered);
  if (!reply || reply.failed) return reply;
  last.opened = offered;
  last.replaced = method === "open" ? [] : [...files.current];
  files.current = reply.files ?? offered;
  if (method === "open") claim = claims.get(offered) ?? newClaim();
  const pick = picks.get(offered);
  if (pick) void watcher?.poll(pick.set, handles.get(pick.picked));
  return reply;
}

function tellOfFault(command: string, error: unknown) {
  console.error(error);
  emit({ type: "warning", value: `Internal error in ${command}: ${error}. Your work is kept.` });
}

let hasTheRest = standalone;
let idling = 0;

/**
 * Once the first graph has had the network to itself, takes the remaining scripts, which a new release would remove from
 * the host, and makes the offline copy. The page works without either.
 */
function fetchTheRestIf(isIdle: boolean) {
  clearTimeout(idling);
  if (hasTheRest || !isIdle) return;
  idling = setTimeout(async () => {
    hasTheRest = true;
    await Promise.allSettled([editor(), scriptEditor(), markdown()]);
    navigator.serviceWorker?.register("offline.js").catch(() => {});
  }, 3000);
}

function watchLeaving() {
  const secureWork = () => {
    typing.flush();
    return setAside();
  };
  addEventListener("beforeunload", (event) => secureWork() || event.preventDefault());
  addEventListener("pagehide", secureWork);
  document.addEventListener("visibilitychange", secureWork);
}

const host = {
  paint,
  send(method: string, json: string, bytes: Bytes, done?: (reply: Reply | null) => void) {
    send(method, json, bytes)
      .catch((error) => {
        if (!done) tellOfFault(method, error);
        return failure(error);
      })
      .then((reply) => done && enterGo(() => done(reply)));
  },
};

async function start() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const theme = () => recall("theme") || (dark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme();
  dark.onchange = () => emit({ type: "theme", value: theme() });
  emit({ type: "theme", value: theme() });
  emit({ type: "motion", value: matchMedia("(prefers-reduced-motion)").matches ? "reduce" : "" });
  if (standalone) emit({ type: "standalone" });
  emit({ type: "address", value: location.hash.slice(1) });
  watchPage();
  watchFiles();
  watchSourcePickers();
  watchLeaving();
  watchGestures(element("graph"));
  Object.assign(globalThis, { passlensHost: host });
  // A canvas does not paint itself again when a font arrives.
  const fonts = Promise.allSettled([...document.fonts].map((font) => font.load()));
  await unpackSite();
  const progress = element<HTMLProgressElement>("download");
  const arrived = (bytes: number) => {
    progress.value += bytes / programBytes;
  };
  const program = compile("app", arrived);
  engine.start(program);
  const [run] = await Promise.all([program.then(loadGo), fonts]);
  enterGo(run).then(() => {
    const text = "Passlens has stopped on an internal error. Your work is saved; reload the page.";
    element("notice").replaceChildren(
      Object.assign(document.createElement("div"), { className: "toast warning", textContent: text }),
    );
  });
  element("loading").remove();
}

start().catch((error) => {
  element("loading").textContent = `Passlens could not start: ${error}`;
});
