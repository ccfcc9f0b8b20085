// Files that are too large to copy. Where their bytes cannot go, a small file stands in for them.

/** A file of more bytes is read where it lies. */
const maxCopied = 128 << 20;
/** A file of more bytes is not autosaved. */
const maxStored = 512 << 20;

/** The content of a served file's stand-in is its address. That of an absent one is empty. */
type Kind = "served" | "absent";

function standIn(kind: Kind, name: string, size: number, content = ""): File {
  return new File([content], name, { type: `application/x-${kind};size=${size}` });
}

export const standsIn = (file: File, kind: Kind) => file.type.startsWith(`application/x-${kind};`);

export const sizeOf = (file: File) => Number(/;size=(\d+)$/.exec(file.type)?.[1] ?? file.size);

export const liesInPlace = (file: File) => sizeOf(file) > maxCopied;

/** Takes a file from the server. A large one stays there, if the server gives out parts of it. */
export async function received(response: Response, name: string): Promise<File> {
  const size = Number(response.headers.get("Content-Length"));
  if (size <= maxCopied || response.headers.get("Accept-Ranges") !== "bytes") {
    return new File([await response.blob()], name);
  }
  await response.body?.cancel();
  return standIn("served", name, size, response.url);
}

/** Returns what an autosave holds for a file. */
export function storable(file: File): File {
  return file.size > maxStored ? standIn("absent", file.name, file.size) : file;
}

/** Returns a file of an autosave as it is now. The server may have gone on to another. */
export async function restored(file: File): Promise<File> {
  if (!standsIn(file, "served")) return file;
  const response = await fetch(await file.text(), { method: "HEAD" }).catch(() => Response.error());
  const isThere = response.ok && Number(response.headers.get("Content-Length")) === sizeOf(file);
  return isThere ? file : standIn("absent", file.name, sizeOf(file));
}

/** Puts in the absent files those that the user has brought again. It gives nothing unless they all are among them. */
export function completed(stored: File[], brought: File[]): File[] | undefined {
  const baseName = (file: File) => file.name.slice(file.name.lastIndexOf("/") + 1);
  const files = stored.map((file) => {
    if (!standsIn(file, "absent")) return file;
    const again = brought.find((other) => baseName(other) === baseName(file));
    return again && new File([again], file.name);
  });
  return files.every((file) => file !== undefined) ? files : undefined;
}
