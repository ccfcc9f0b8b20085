// Edits to the text of a later step that have not been applied. Each is kept under the text that it was made to, so it
// comes back with that text wherever the step has moved.
import { files } from "./files";

const byDocument = new WeakMap<File[], Map<string, string>>();

/** The text that the editor was last given. */
export const base = { text: "" };

export function drafts(of = files.current): Map<string, string> {
  const found = byDocument.get(of) ?? new Map<string, string>();
  byDocument.set(of, found);
  return found;
}
