// Starlark for CodeMirror: highlighting, indentation, and completion of a script's own words and of the names of ops.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { indentService, indentUnit, StreamLanguage } from "@codemirror/language";
import { colours } from "./editortheme";
import { call } from "./engine";
import { words } from "./mlir";

const tokens: [RegExp, string | null][] = [
  [/^\s+/, null],
  [/^#.*/, "comment"],
  [/^(?:"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?)/, "string"],
  [/^(?:and|break|continue|def|elif|else|for|if|in|lambda|not|or|pass|return|while)\b/, "keyword"],
  [/^(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][+-]?\d+)?|True\b|False\b|None\b)/, "number"],
  [/^\w+(?=\()/, "variableName"],
  [/^\w+/, null],
];

const language = StreamLanguage.define({
  token(stream) {
    for (const [pattern, tag] of tokens) if (stream.match(pattern)) return tag;
    stream.next();
    return "punctuation";
  },
  languageData: { commentTokens: { line: "#" }, autocomplete: complete },
});

interface Word {
  Of: string;
  Name: string;
  Call: string;
  Help: string;
}

let scriptWords: Word[] | undefined;

async function ownWords(areMembers: boolean): Promise<Completion[]> {
  if (!scriptWords) {
    const reply = await call("scriptWords", "{}");
    if (reply && !reply.failed) scriptWords = JSON.parse(reply.json);
  }
  return (scriptWords ?? [])
    .filter((word) => (word.Of !== "") === areMembers)
    .map(({ Of, Name, Call, Help }) => ({ label: Name, detail: Of ? `${Call} of ${Of}` : Call, info: Help }));
}

async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const before = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, context.pos);
  const outside = before.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, "");
  if (/^[^"']*#/.test(outside)) return null;
  if (/["']/.test(outside)) {
    const name = context.matchBefore(/[a-z_]+\.[\w.]*/);
    const options = name && (await words())?.Ops.map((label) => ({ label }));
    return name && options ? { from: name.from, options, validFor: /^[\w.]*$/ } : null;
  }
  const word = context.matchBefore(/\w*/);
  const isMember = /[^\d\s]\.\w*$/.test(before);
  // A short name is more likely one of the user's own.
  if (!word || (!isMember && !context.explicit)) return null;
  return { from: word.from, options: await ownWords(isMember), validFor: /^\w*$/ };
}

/** A line goes on at the depth of the one before, or deeper after a colon or an open bracket. */
const indentation = indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1);
  return context.lineIndent(position, -1) + (/[:([{]\s*(?:#.*)?$/.test(text) && !/^\s*#/.test(text) ? context.unit : 0);
});

export const starlark = [language, colours, indentUnit.of("    "), indentation];
