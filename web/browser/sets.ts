// A document's files in their sets: the first, and those that comparisons have brought in.
import { liesInPlace, received } from "./large";
import { siteFile } from "./site";

/** As in web/ui/host. */
export interface FileSet {
  name: string;
  from: "open" | "picked" | "rewritten" | "earlier" | "server";
  of: string;
}

const mark = /^(\d+)::/;

const renamed = (file: File, name: string) =>
  new File([file], name, { type: file.type, lastModified: file.lastModified });

/** Returns the files of a set under their own names. */
export function filesOf(set: string, all: File[]): File[] {
  const own = all.filter((file) => (mark.exec(file.name)?.[1] ?? "") === set);
  return set ? own.map((file) => renamed(file, file.name.replace(mark, ""))) : own;
}

/** Fetches the path that the server gives out for a set. */
export async function served(set: string, name: string): Promise<File[]> {
  return [await received(await siteFile(set ? "compared" : "served", name), name)];
}

/** The latest files of each watched set, and those that the last rewrite has replaced. */
export const rewrites = { latest: new Map<string, File[]>(), earlier: [] as File[] };

export async function gather(sets: FileSet[], open: File[], picked: File[]): Promise<File[]> {
  const take = async ({ name, from, of }: FileSet) => {
    const supplies = {
      open: () => filesOf(of, open),
      picked: () => picked,
      rewritten: () => rewrites.latest.get(of) ?? [],
      earlier: () => rewrites.earlier,
      server: () => served(name, of),
    };
    const found = await supplies[from]();
    if (found.length === 0) throw new Error("it has no files");
    if (from === "open" && name !== of && found.some(liesInPlace)) {
      throw new Error("a file this large is read in place, and no copy of it is kept");
    }
    return name ? found.map((file) => renamed(file, `${name}::${file.name}`)) : found;
  };
  return (await Promise.all(sets.map(take))).flat();
}

/** Says whether the files could be kept. Those that were read in place have been written over. */
export function keepEarlier(replaced: File[]): boolean {
  rewrites.earlier = replaced.some(liesInPlace) ? [] : replaced;
  return rewrites.earlier.length > 0;
}
