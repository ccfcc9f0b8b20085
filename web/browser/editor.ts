// The Text and Diff tabs. Their text comes straight from the engine, without passing through the page's Go code.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, type ViewUpdate } from "@codemirror/view";
import { element, emit, type Fault } from "./bridge";
import { diffMarks, gutter, type Marks } from "./diff";
import { base, drafts } from "./drafts";
import { theme } from "./editortheme";
import { call } from "./engine";
import { mlir } from "./mlir";

export interface TextView {
  request: { step: number; diff: boolean };
  editable: boolean;
  wrap: boolean;
  /** The editor holds what the user is typing, and only the places of the ops and the fault are new. */
  keep: boolean;
}

interface Printed extends Marks {
  text: string;
  spans: number[] | null;
  fault: Fault | null;
}

interface Span {
  op: number;
  first: number;
  last: number;
}

const typingPause = 350;

// In a shadow root CodeMirror adopts its style sheets, so the content security policy need not allow inline styles.
const root = element("editor").attachShadow({ mode: "open" });
const view = new EditorView({ root, parent: root });
const wrapping = new Compartment();
let spans: Span[] = [];
let selected = 0;
let shown = 0;
let pause = 0;
/** Where what is typed waits to be applied. The input's text takes effect at once, and has no such place. */
let waiting: Map<string, string> | undefined;

function tellOfTyping() {
  clearTimeout(pause);
  pause = 0;
  waiting?.set(base.text, read());
  emit({ type: "typed" });
}

function onUpdate(update: ViewUpdate) {
  if (update.docChanged) {
    spans = [];
    clearTimeout(pause);
    pause = setTimeout(tellOfTyping, typingPause);
  } else if (update.transactions.some((transaction) => transaction.isUserEvent("select"))) {
    const line = update.state.doc.lineAt(update.state.selection.main.head).number;
    const op = spans.findLast((span) => span.first <= line && line <= span.last)?.op;
    if (!op || op === selected) return;
    selected = op;
    emit({ type: "textSelection", op });
  }
}

function extensions({ request, editable }: TextView, doc: Text, marks: Marks): Extension[] {
  return [
    [mlir, theme, highlightActiveLine(), highlightSelectionMatches(), bracketMatching()],
    request.diff
      ? diffMarks(doc, marks)
      : [gutter(marks.numbers), lintGutter(), history(), autocompletion({ icons: false })],
    wrapping.of([]),
    keymap.of([{ key: "Mod-Enter", run: () => emit({ type: "applyText" }) }]),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
    EditorState.readOnly.of(!editable),
    EditorView.domEventHandlers({ blur: () => void (pause && tellOfTyping()) }),
    EditorView.contentAttributes.of({
      tabindex: "0",
      "aria-label": request.diff ? "Difference in the text" : "MLIR text",
    }),
    EditorView.updateListener.of(onUpdate),
  ];
}

/** Autosaves of version 1 hold a draft under the text with its values renumbered. */
async function adoptDraft({ request }: TextView, text: string) {
  const kept = drafts();
  if (kept.size === 0 || kept.has(text)) return;
  const reply = await call("print", JSON.stringify({ ...request, renumbered: true }));
  if (!reply || reply.failed) return;
  const renumbered: Printed = JSON.parse(reply.json);
  const draft = kept.get(renumbered.text);
  if (draft === undefined) return;
  kept.delete(renumbered.text);
  kept.set(text, draft);
}

export async function show(wanted: TextView) {
  const turn = ++shown;
  if (!wanted.keep) {
    clearTimeout(pause);
    pause = 0;
  }
  view.dispatch({ effects: wrapping.reconfigure(wanted.wrap ? EditorView.lineWrapping : []) });
  const reply = await call("print", JSON.stringify(wanted.request));
  if (turn !== shown || !reply || reply.failed) return;
  const text: Printed = JSON.parse(reply.json);
  const hasDrafts = wanted.editable && wanted.request.step > 0;
  if (hasDrafts && !wanted.keep) await adoptDraft(wanted, text.text);
  if (turn !== shown) return;
  const numbers = text.spans ?? [];
  spans = Array.from({ length: numbers.length / 3 }, (_, i) => {
    const [op = 0, first = 0, last = 0] = numbers.slice(3 * i, 3 * i + 3);
    return { op, first, last };
  });
  if (!wanted.keep) {
    const doc = Text.of(text.text.split(/\r?\n/));
    view.setState(EditorState.create({ doc, extensions: extensions(wanted, doc, text) }));
    view.dispatch({ effects: wrapping.reconfigure(wanted.wrap ? EditorView.lineWrapping : []) });
    reveal(selected);
    base.text = text.text;
    waiting = hasDrafts ? drafts() : undefined;
    const draft = waiting?.get(base.text);
    if (draft !== undefined) view.dispatch({ changes: { from: 0, to: doc.length, insert: draft } });
  }
  mark(text.fault);
}

function lineAt(number: number) {
  return view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
}

function reveal(op: number) {
  const span = spans.find((span) => span.op === op);
  if (!span) return;
  const line = lineAt(span.first);
  const anchor = line.from + Math.max(0, line.text.search(/\S/));
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
}

export function select(op: number) {
  if (op !== selected) reveal(op);
  selected = op;
}

/** Underlines a fault at its line, or else at its op. */
export function mark(fault: Fault | null) {
  const number = fault?.line ?? spans.find((span) => span.op === fault?.op)?.first;
  if (!fault || !number) return view.dispatch(setDiagnostics(view.state, []));
  const line = lineAt(number);
  const from = Math.min(line.to, line.from + (fault.column ? fault.column - 1 : Math.max(0, line.text.search(/\S/))));
  const to = from + (/^\S*/.exec(view.state.sliceDoc(from, line.to))?.[0].length ?? 0);
  view.dispatch(setDiagnostics(view.state, [{ from, to, severity: "error", message: fault.message }]));
  if (!view.hasFocus) view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center" }) });
}

export function read(): string {
  return view.state.doc.toString();
}
