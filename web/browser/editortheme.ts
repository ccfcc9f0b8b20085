// The editors' look. Its colours are the page's variables, so it follows the theme.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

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
  ".cm-lineWrapping .cm-line": { paddingLeft: "calc(6px + 10ch)", textIndent: "-10ch" },
  ".cm-line.added": { backgroundColor: "var(--added-soft)" },
  ".cm-line.removed": { backgroundColor: "var(--removed-soft)" },
  ".cm-line:is(.added, .removed, .changed, .moved)": { boxShadow: "inset 2px 0 var(--mark)" },
  ".added": { "--mark": "var(--added)" },
  ".removed": { "--mark": "var(--removed)" },
  ".changed": { "--mark": "var(--changed)" },
  ".moved": { "--mark": "var(--moved)" },
  ".cm-line.kin": {
    backgroundColor: "color-mix(in srgb, var(--accent) 6%, transparent)",
    boxShadow: "inset 2px 0 var(--accent)",
  },
  ".cm-line.skipped": { backgroundColor: "var(--hover)" },
  ".cm-line.cm-activeLine": {
    outline: "1px solid color-mix(in srgb, var(--accent) 45%, transparent)",
    outlineOffset: "-1px",
  },
  "ins, del": { borderRadius: "3px", textDecoration: "none" },
  ins: { backgroundColor: "color-mix(in srgb, var(--added) 22%, transparent)" },
  del: {
    marginRight: "0.5ch", // or a 4 that became an 8 would read as 48
    backgroundColor: "var(--removed-soft)",
    textDecoration: "line-through color-mix(in srgb, var(--removed) 55%, transparent)",
  },
  "del, del *": { color: "var(--removed)" },
});

const highlights = HighlightStyle.define([
  { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
  { tag: tags.keyword, color: "var(--code-op)", fontWeight: "600" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.variableName, color: "var(--code-value)" },
  { tag: [tags.labelName, tags.number], color: "var(--code-number)" },
  { tag: tags.typeName, color: "var(--code-type)" },
]);

export const colours = syntaxHighlighting(highlights);
