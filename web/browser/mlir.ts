// MLIR and HLO for CodeMirror: highlighting, completion of op and attribute names, and jump to definition.
import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage } from "@codemirror/language";
import type { Text } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { colours } from "./editortheme";
import { call } from "./engine";

const tokens: [RegExp, string | null][] = [
  [/^\s+/, null],
  [/^(?:\/\/.*|\/\*.*?\*\/|metadata=\{(?:[^"}]|"(?:[^"\\]|\\.)*")*\})/, "comment"],
  [/^(?:HloModule|ENTRY|ROOT)(?= )/, "keyword"],
  [/^(?:pred|token|[sucf]\d\w*|bf16)\[[^\]]*\](?:\{[^}]*\})?/, "typeName"],
  [/^"[\w.$]+"(?=\()/, "keyword"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^%[\w.$-]+(?:#\d+)?/, "variableName"],
  [/^[@^][\w.$-]+/, "labelName"],
  [/^[A-Za-z_][\w.$]*(?= = )/, "propertyName"],
  [/^(?:(?:tensor|memref|vector)<[\d?*x]*|![\w.]+|(?:[su]?i|b?f)\d+\b|index\b)/, "typeName"],
  [/^(?:-?(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)|true\b|false\b)/, "number"],
  [/^(?:\w+\.[\w.]+|(?:module|return|call|wraps)\b)/, "keyword"],
  [/^#?[\w.]+/, null],
];

/** In HLO the opcode comes after the shape of the result, which ends in a dimension, a layout or a tuple of such. */
function followsShape(line: string, at: number): boolean {
  return /(?:\w\[[\d,?<=]*\](?:\{[^ ]*\})?\)*|= \(\)) $/.test(line.slice(Math.max(0, at - 80), at));
}

const language = StreamLanguage.define({
  token(stream) {
    if (followsShape(stream.string, stream.pos) && stream.match(/^[a-z][a-z\d-]*(?=\()/)) return "keyword";
    for (const [pattern, tag] of tokens) if (stream.match(pattern)) return tag;
    stream.next();
    return "punctuation";
  },
  languageData: { commentTokens: { line: "//" }, autocomplete: complete },
});

let known: { Ops: string[]; Attrs: string[] } | undefined;

export async function words() {
  known ??= JSON.parse((await call("words", "{}"))?.json ?? "null");
  return known;
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const word = context.matchBefore(/[%@]?[\w.]+/);
  if (!word || /^[%@\d]/.test(word.text)) return null;
  const catalog = await words();
  if (!catalog) return null;
  const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
  const inDictionary = before.split("{").length > before.split("}").length;
  if (inDictionary && !/[{,]\s*$/.test(before)) return null;
  const options = (inDictionary ? catalog.Attrs : catalog.Ops).map((label) => ({ label }));
  return { from: word.from, options, validFor: /^[\w.]*$/ };
}

/** Finds where a name is defined. Names of values repeat between functions, so the search goes back from the use. */
function definition(doc: Text, position: number): number | undefined {
  const line = doc.lineAt(position);
  const column = position - line.from;
  const names = [...line.text.matchAll(/[%@^][\w.$-]+/g)];
  const name = names.find((match) => match.index <= column && column <= match.index + match[0].length)?.[0];
  if (!name) return undefined;
  const literal = `${name.replace(/[.$^]/g, "\\$&")}(?![\\w.$-])`;
  const forms: Record<string, string> = {
    "%": `(?<=^\\s*(?:ROOT |(?:%[^\\s,]+,\\s*)*))${literal}(?=[^=(]*=)|${literal}(?=: )|^${literal}(?= \\()`,
    "@": `(?<=(?:func|module|global)(?: \\w+)? )${literal}`,
    "^": `(?<=^\\s*)${literal}`,
  };
  const pattern = new RegExp(forms[name.charAt(0)] ?? "");
  for (let back = 0; back < doc.lines; back++) {
    const candidate = doc.line(((line.number - 1 - back + doc.lines) % doc.lines) + 1);
    const found = candidate.text.includes(name) ? candidate.text.search(pattern) : -1;
    if (found >= 0) return candidate.from + found;
  }
  return undefined;
}

function jump(view: EditorView, position: number | null): boolean {
  const anchor = position === null ? undefined : definition(view.state.doc, position);
  if (anchor !== undefined) view.dispatch({ selection: { anchor }, scrollIntoView: true, userEvent: "select" });
  return anchor !== undefined;
}

export const mlir = [
  language,
  colours,
  keymap.of([{ key: "F12", run: (view) => jump(view, view.state.selection.main.head) }]),
  EditorView.domEventHandlers({
    mousedown: (event, view) => (event.ctrlKey || event.metaKey) && jump(view, view.posAtCoords(event)),
  }),
];
