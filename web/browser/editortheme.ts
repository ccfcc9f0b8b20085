// The editor's look. Its colours are the page's variables, so it follows the theme.
import { EditorView } from "@codemirror/view";

export const theme = EditorView.theme({
  "&": { height: "100%", color: "var(--text)", backgroundColor: "var(--panel)", fontSize: "12px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { caretColor: "var(--text)", padding: "8px 0" },
  ".cm-gutters": { backgroundColor: "var(--panel)", color: "var(--muted)", border: "none" },
  ".cm-lineNumbers .cm-gutterElement": { paddingLeft: "14px" },
  ".cm-activeLine": { backgroundColor: "color-mix(in srgb, var(--accent) 11%, transparent)" },
  ".cm-selectionMatch, .cm-searchMatch": { backgroundColor: "var(--changed-soft)" },
  ".cm-tooltip, .cm-panels": { backgroundColor: "var(--raised)", color: "var(--text)", borderColor: "var(--line)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { backgroundColor: "var(--accent-soft)", color: "var(--text)" },
  ".cm-textfield, .cm-button": { background: "var(--panel)", border: "1px solid var(--line)", borderRadius: "4px" },
  ".cm-collapsedLines": { background: "var(--ground)", color: "var(--muted)", fontFamily: "var(--sans)" },
  ".cm-deletedChunk": { backgroundColor: "var(--removed-soft)" },
  "&.cm-merge-b .cm-changedLine": { backgroundColor: "color-mix(in srgb, var(--added-soft) 55%, transparent)" },
  "&.cm-merge-b .cm-inlineChangedLine": { backgroundColor: "transparent" },
  "&.cm-merge-b .cm-changedText": { background: "color-mix(in srgb, var(--added) 20%, transparent)" },
  "&.cm-merge-b .cm-deletedText": { background: "color-mix(in srgb, var(--removed) 20%, transparent)" },
  "&.cm-merge-b .cm-line .cm-deletedText": { textDecoration: "line-through" },
});
