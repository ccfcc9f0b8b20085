/** The site's builder maps this to the Go release's wasm_exec.js, which defines Go. */
declare module "go-runtime";

declare class Go {
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

/** A file has its bytes, or is read in place. Then `read` gives an array that begins with them, or why it cannot. */
type EngineFile =
  | { name: string; data: Uint8Array<ArrayBuffer> }
  | { name: string; size: number; read(offset: number, length: number): Uint8Array | string };

/** Defined by wasm/worker. */
declare function passlensEngine(
  method: string,
  json: string,
  files: EngineFile[],
): { json: Uint8Array<ArrayBuffer>; bytes: Uint8Array<ArrayBuffer>; failed: boolean; lacked: boolean };

declare function passlensWanted(name: string): boolean;
/** Likewise. It says whether the engine can do without a copy of a file. */
declare function passlensReadLater(name: string, size: number): boolean;

/** Defined by wasm/app in the page. It says whether the event was used. */
declare function passlensEvent(json: string): boolean;

/** The size of ui.wasm and engine.wasm together, which the site's builder fills in. */
declare const programBytes: number;
