import "go-runtime";

/** The result runs the main function of a Go program until that blocks. */
export async function loadGo(module: WebAssembly.Module): Promise<() => void> {
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  return () => void go.run(instance);
}
