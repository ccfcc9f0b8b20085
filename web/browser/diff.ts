// Shows the marks of a diff that the engine has made.
import type { Extension, Text } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";

export interface Marks {
  /** One for each line. */
  lines: string[] | null;
  ranges: { from: number; to: number; mark: string }[] | null;
}

const signs: Record<string, string> = { added: "+", removed: "−", changed: "~", moved: "↕" };

export function diffMarks(doc: Text, { lines, ranges }: Marks): Extension {
  const decorations = [
    ...(lines ?? []).flatMap((mark, i) => (mark ? [Decoration.line({ class: mark }).range(doc.line(i + 1).from)] : [])),
    ...(ranges ?? []).map(({ from, to, mark }) =>
      Decoration.mark({ tagName: mark === "added" ? "ins" : "del" }).range(from, to),
    ),
  ];
  return [
    EditorView.outerDecorations.of(Decoration.set(decorations, true)),
    lineNumbers({ formatNumber: (line) => signs[lines?.[line - 1] ?? ""] ?? "\u00a0" }),
  ];
}
