import "go-runtime";

/** Fetches a Go program. The result runs its main function until that blocks. */
export async function loadGo(name: string): Promise<() => void> {
  const go = new Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch(name), go.importObject);
  return () => void go.run(instance);
}
