// A diff for IR. One new op renumbers every later value, so a diff of characters or of whole lines finds nothing in
// common. This pairs the lines that differ only in the names of values, and then compares each pair by tokens.
import { Change, diff } from "@codemirror/merge";

const limits = { scanLimit: 20_000, timeout: 1500 };

interface Pieces {
  texts: string[];
  /** Where each piece starts, and where the last one ends. */
  starts: number[];
}

function split(text: string, offset: number, piece: RegExp): Pieces {
  const texts = text.match(piece) ?? [];
  const starts = [offset];
  for (const each of texts) starts.push((starts.at(-1) as number) + each.length);
  return { texts, starts };
}

/** Compares two lists by spelling each distinct key as one character. The changes are in indices. */
function diffLists(a: string[], b: string[]): readonly Change[] {
  const letters = new Map<string, string>();
  const letter = (key: string) => {
    // Characters from here on could be halves of a pair. Lines that share a letter are still compared by tokens.
    const known = letters.get(key) ?? String.fromCharCode(letters.size % 0xd800);
    letters.set(key, known);
    return known;
  };
  return diff(a.map(letter).join(""), b.map(letter).join(""), limits);
}

function inText(change: Change, a: Pieces, b: Pieces): Change {
  const at = (pieces: Pieces, i: number) => pieces.starts[i] as number;
  return new Change(at(a, change.fromA), at(a, change.toA), at(b, change.fromB), at(b, change.toB));
}

export function diffByLines(before: string, after: string): Change[] {
  const [a, b] = [split(before, 0, /.*\n|.+/g), split(after, 0, /.*\n|.+/g)];
  const changes: Change[] = [];
  const compareLines = (i: number, j: number) => {
    if (a.texts[i] === b.texts[j]) return;
    const tokens = (lines: Pieces, at: number) => split(lines.texts[at] ?? "", lines.starts[at] ?? 0, /[%\w.#]+|\W/g);
    const [x, y] = [tokens(a, i), tokens(b, j)];
    changes.push(...diffLists(x.texts, y.texts).map((change) => inText(change, x, y)));
  };
  // Two lines are about the same op if they agree up to its operands' end.
  const head = (line: string) => /^[^{<:]*/.exec(line.replace(/%[\w.$#:-]+(, )?/g, "").trim())?.[0] ?? "";
  const end = new Change(a.texts.length, a.texts.length, b.texts.length, b.texts.length);
  let [i, j] = [0, 0];
  for (const change of [...diffLists(a.texts.map(head), b.texts.map(head)), end]) {
    while (i < change.fromA) compareLines(i++, j++);
    if (change !== end) changes.push(inText(change, a, b));
    [i, j] = [change.toA, change.toB];
  }
  return changes;
}
