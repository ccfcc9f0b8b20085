// The service worker. It keeps a copy of the site, for when the host cannot be reached.

/** The site's builder fills these in. The files in `later` are kept once they have been asked for. */
declare const site: { version: string; now: string[]; later: string[] };

// TypeScript cannot load the types of a service worker beside those of a page.
interface WorkerEvent extends Event {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  skipWaiting(): Promise<void>;
  clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};

const root = new URL(".", location.href).href;
// Several copies of the site may share a host, and so its caches.
const prefix = `passlens ${root} `;
const copy = () => caches.open(prefix + site.version);

async function install() {
  await (await copy()).addAll(site.now.map((name) => new Request(name, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function activate() {
  const old = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== prefix + site.version);
  await Promise.all([...old.map((name) => caches.delete(name)), worker.clients.claim()]);
}

/** The copy stands in for a host that is away, and for one that answers with an error. */
async function answer(request: Request, name: string): Promise<Response> {
  const response = await fetch(request).catch(() => Response.error());
  if (response.ok && site.later.includes(name)) void (await copy()).put(name, response.clone());
  const asksForLogin = response.status === 401;
  if (response.type !== "error" && (response.status < 400 || asksForLogin)) return response;
  return (await (await copy()).match(name, { ignoreVary: true })) ?? response;
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const name = event.request.url.slice(root.length).replace(/[?#].*/, "") || "./";
  if (site.now.includes(name) || site.later.includes(name)) event.respondWith(answer(event.request, name));
});

export {};
