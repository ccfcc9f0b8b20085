import "go-runtime";

/** The result runs the main function of a Go program until that blocks. Its promise settles if the program ends. */
export async function loadGo(module: WebAssembly.Module): Promise<() => Promise<void>> {
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  return () => go.run(instance);
}
