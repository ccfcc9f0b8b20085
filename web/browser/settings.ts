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

/** Says whether the value was stored. */
export function keep({ name, value }: { name: string; value: string }): boolean {
  try {
    localStorage.setItem(prefix + name, value);
    return true;
  } catch {
    return false;
  }
}

export function forget(name: string) {
  try {
    localStorage.removeItem(prefix + name);
  } catch {}
}

export function namesUnder(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix + start));
    return keys.map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}
