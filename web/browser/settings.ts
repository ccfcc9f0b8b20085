// The user's preferences, in localStorage. docs/formats.md lists them.

const prefix = "passlens-1-";

// A browser may deny storage to a page inside another's frame. Preferences then last for the visit.
export function recall(name: string): string {
  try {
    return localStorage.getItem(prefix + name) ?? "";
  } catch {
    return "";
  }
}

export function keep({ name, value }: { name: string; value: string }) {
  try {
    localStorage.setItem(prefix + name, value);
  } catch {}
}
