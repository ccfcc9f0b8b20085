// The Text and Diff tabs. Their text comes straight from the engine, without passing through the page's Go code.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension, Text } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, keymap, type ViewUpdate } from "@codemirror/view";
import { element, emit, type Fault, typing } from "./bridge";
import { diffMarks, gutter, type Marks } from "./diff";
import { leave, lineOf, typeOver, underline, viewIn } from "./editing";
import { theme } from "./editortheme";
import { call } from "./engine";
import { mlir } from "./mlir";

export interface TextView {
  request: { step: number; diff: boolean };
  editable: boolean;
  wrap: boolean;
  /** The editor holds what the user is typing, and only the places of the ops and the fault are new. */
  keep: boolean;
  /** What was typed over the step and not applied, to show in place of its text. */
  draft?: { base: string; text: string };
}

interface Printed extends Marks {
  text: string;
  spans: number[] | null;
  fault: Fault | null;
  /** Set for a part of a large text, which cannot be edited. */
  excerpt: object | null;
}

interface Span {
  op: number;
  first: number;
  last: number;
}

const typingPause = 350;

const view = viewIn(element("editor"));
const wrapping = new Compartment();
const kinMarks = new Compartment();
let spans: Span[] = [];
let kin = new Set<number>();
let selected = 0;
let shown = 0;
let pause = 0;
/** The step's own text, as the editor was last given it. */
let printed = "";
/** Says that the text in view is about to be replaced, so that keys would go to another step. */
let leaving = false;

function tellOfTyping() {
  clearTimeout(pause);
  pause = 0;
  emit({ type: "typed", value: view.state.doc.toString(), fields: { printed } });
}

typing.editors.push(() => void (pause && tellOfTyping()));

function onUpdate(update: ViewUpdate) {
  if (update.docChanged) {
    spans = [];
    if (kin.size > 0) queueMicrotask(drawKin);
    if (!pause) emit({ type: "typing" });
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

function apply(): boolean {
  typing.flush();
  return emit({ type: "applyText" });
}

function extensions({ request, editable }: TextView, doc: Text, marks: Marks): Extension[] {
  return [
    [mlir, theme, highlightActiveLine(), highlightSelectionMatches(), bracketMatching()],
    request.diff
      ? diffMarks(doc, marks)
      : [gutter(marks.numbers), lintGutter(), history(), autocompletion({ icons: false, activateOnTyping: false })],
    wrapping.of([]),
    kinMarks.of([]),
    keymap.of([{ key: "Mod-Enter", run: apply }]),
    keymap.of([...searchKeymap, ...defaultKeymap, ...(editable ? historyKeymap : []), { key: "Escape", run: leave }]),
    EditorState.changeFilter.of(() => !leaving),
    EditorState.readOnly.of(!editable),
    EditorView.domEventHandlers({ blur: typing.flush, beforeinput: typeOver }),
    EditorView.contentAttributes.of({
      tabindex: "0",
      "aria-label": request.diff ? "Difference in the text" : "MLIR text",
    }),
    EditorView.updateListener.of(onUpdate),
  ];
}

/** Tells whether the step has changed since its draft was begun, and which part of a large text is shown. */
export async function show(wanted: TextView): Promise<{ outdated: boolean; excerpt: object | null } | null> {
  const turn = ++shown;
  if (!wanted.keep) {
    clearTimeout(pause);
    pause = 0;
    leaving = true;
  }
  view.dispatch({ effects: wrapping.reconfigure(wanted.wrap ? EditorView.lineWrapping : []) });
  const reply = await call("print", JSON.stringify(wanted.request));
  if (turn !== shown || !reply || reply.failed) return null;
  const text: Printed = JSON.parse(reply.json);
  const numbers = (!wanted.draft && !(text.excerpt && !leaving) && text.spans) || [];
  spans = Array.from({ length: numbers.length / 3 }, (_, i) => {
    const [op = 0, first = 0, last = 0] = numbers.slice(3 * i, 3 * i + 3);
    return { op, first, last };
  });
  if (leaving) {
    leaving = false;
    printed = text.text;
    const doc = Text.of((wanted.draft?.text ?? printed).split(/\r?\n/));
    const editable = wanted.editable && !text.excerpt;
    view.setState(EditorState.create({ doc, extensions: extensions({ ...wanted, editable }, doc, text) }));
    view.dispatch({ effects: wrapping.reconfigure(wanted.wrap ? EditorView.lineWrapping : []) });
    element("editor").dataset.editable = String(editable);
    reveal(selected);
  }
  mark(text.fault);
  drawKin();
  return { outdated: wanted.draft !== undefined && wanted.draft.base !== text.text, excerpt: text.excerpt };
}

const lineAt = (number: number) => lineOf(view, number);

function reveal(op: number) {
  const span = spans.find((span) => span.op === op);
  if (!span) return;
  const line = lineAt(span.first);
  const anchor = line.from + Math.max(0, line.text.search(/\S/));
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
}

/** Returns whether the text has the op. */
export function select(op: number): boolean {
  if (op !== selected) reveal(op);
  selected = op;
  return spans.some((span) => span.op === op);
}

/** Tints the first line of each op that the followed op became, or came from. */
export function markKin(ops: number[] | null) {
  kin = new Set(ops);
  drawKin();
}

function drawKin() {
  const tint = Decoration.line({ class: "kin" });
  const starts = new Set(spans.filter((span) => kin.has(span.op)).map((span) => lineAt(span.first).from));
  const lines = Decoration.set(
    Array.from(starts, (start) => tint.range(start)),
    true,
  );
  view.dispatch({ effects: kinMarks.reconfigure(EditorView.decorations.of(lines)) });
}

/** Underlines a fault at its line, or else at its op. */
export function mark(fault: Fault | null) {
  underline(view, fault, fault?.line ?? spans.find((span) => span.op === fault?.op)?.first);
}
