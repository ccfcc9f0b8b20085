// Shows the marks of a diff that the engine has made.
import type { Extension, Text } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";

const blank = "\u00a0";

export interface Marks {
  /** One for each line. */
  lines: string[] | null;
  ranges: { from: number; to: number; mark: string }[] | null;
  /** For a dump, the number of each line in its file, or 0. */
  numbers: number[] | null;
}

/** Numbers the lines as their files do. A sign, if there are signs, follows the number. */
export function gutter(numbers: number[] | null, sign?: (line: number) => string): Extension {
  if (!numbers && !sign) return lineNumbers();
  // CodeMirror sizes the gutter by one line, so all get the same width.
  const widest = (numbers ?? []).reduce((most, number) => Math.max(most, number), 0);
  const width = widest ? String(widest).length + (sign ? 1 : 0) : 0;
  const numberOf = (line: number) => `${numbers?.[line - 1] || ""}${width && sign ? blank : ""}`.padStart(width, blank);
  return lineNumbers({ formatNumber: (line) => numberOf(line) + (sign?.(line) ?? "") });
}

const signs: Record<string, string> = { added: "+", removed: "−", changed: "~", moved: "↕" };

export function diffMarks(doc: Text, { lines, ranges, numbers }: Marks): Extension {
  const decorations = [
    ...(lines ?? []).flatMap((mark, i) => (mark ? [Decoration.line({ class: mark }).range(doc.line(i + 1).from)] : [])),
    ...(ranges ?? []).map(({ from, to, mark }) =>
      Decoration.mark({ tagName: mark === "added" ? "ins" : "del" }).range(from, to),
    ),
  ];
  return [
    EditorView.outerDecorations.of(Decoration.set(decorations, true)),
    gutter(numbers, (line) => signs[lines?.[line - 1] ?? ""] ?? blank),
  ];
}
