// What the page's Go code and this folder say to each other. The Go side is web/ui/host.

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Reply {
  json: string;
  bytes: Bytes;
  failed: boolean;
  /** Says that the engine is the lean one, and that the request needs the whole. */
  lacked?: boolean;
  /** The files of the request as they were read, in memory unless they are large: those on the disk can change. */
  files?: File[];
}

export interface Fault {
  message: string;
  line?: number;
  column?: number;
  op?: number;
}

export interface PageEvent {
  type: string;
  handler?: string;
  value?: string;
  fields?: Record<string, string>;
  op?: number;
  x?: number;
  y?: number;
  dx?: number;
  dy?: number;
  factor?: number;
  repeat?: boolean;
  shift?: boolean;
}

const waiting: PageEvent[] = [];
let busy = true;

/**
 * Tells the Go code of an event, and returns whether it was used. A patch can itself cause an event, such as a loss of
 * focus; that waits its turn, as do those from before the Go code has started.
 */
export function emit(event: PageEvent): boolean {
  if (busy) {
    waiting.push(event);
    return false;
  }
  return enterGo(() => passlensEvent(JSON.stringify(event)));
}

export function enterGo<T>(call: () => T): T {
  busy = true;
  try {
    return call();
  } finally {
    busy = false;
    for (const event of waiting.splice(0)) emit(event);
  }
}

/** The editors tell of typing after a pause. Whatever acts on a text calls `flush` first, to have the last keys. */
export const typing = {
  editors: [] as (() => void)[],
  flush() {
    for (const flush of typing.editors) flush();
  },
};

/**
 * Frees a large buffer now, by sending it to nobody. The collector would let hundreds of megabytes of them pile up, and
 * in Chromium `transfer(0)` does not free what a file reader gave.
 */
export function release(buffer: ArrayBuffer) {
  if (buffer.byteLength < 1 << 20) return;
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(null, [buffer]);
  port1.close();
  port2.close();
}

export function failure(error: unknown): Reply {
  const message = error instanceof Error ? error.message : String(error);
  return { json: JSON.stringify({ message }), bytes: new Uint8Array(), failed: true };
}

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}
