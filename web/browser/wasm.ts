import "go-runtime";

/** The result runs the main function of a Go program until that blocks. Its promise settles if the program ends. */
export async function loadGo(module: WebAssembly.Module): Promise<() => Promise<void>> {
  const go = new Go();
  const instance = await WebAssembly.instantiate(module, go.importObject);
  // The vector kernels of core/tensor/simd are a module of their own, which works in this memory.
  Object.assign(globalThis, { passlensMemory: instance.exports.mem });
  return () => go.run(instance);
}
