// The editor of a script.
import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, type ViewUpdate } from "@codemirror/view";
import { element, emit, type Fault, typing } from "./bridge";
import { leave, typeOver, underline, viewIn } from "./editing";
import { theme } from "./editortheme";
import { starlark } from "./starlark";

export interface ScriptView {
  document: number;
  name: string;
  text: string;
  fault: Fault;
}

const typingPause = 300;

const view = viewIn(element("script-editor"));
let shown: ScriptView | undefined;
/** The text that the page has: the last that it gave, or was told. */
let told = "";
let pause = 0;

function tellOfTyping() {
  clearTimeout(pause);
  pause = 0;
  told = view.state.doc.toString() || "\n";
  emit({ type: "scriptTyped", handler: shown?.name ?? "", value: told });
}

const flush = () => void (pause && tellOfTyping());
typing.editors.push(flush);

function onUpdate(update: ViewUpdate) {
  if (!update.docChanged) return;
  if (!pause) emit({ type: "scriptTyping" });
  clearTimeout(pause);
  pause = setTimeout(tellOfTyping, typingPause);
}

const extensions = [
  [starlark, theme, lineNumbers(), bracketMatching(), history(), EditorView.lineWrapping],
  autocompletion({ icons: false, selectOnOpen: true }),
  keymap.of([...searchKeymap, ...defaultKeymap, ...historyKeymap]),
  keymap.of([{ key: "Tab", run: acceptCompletion }, indentWithTab, { key: "Escape", run: leave }]),
  EditorView.domEventHandlers({ blur: flush, beforeinput: typeOver }),
  EditorView.contentAttributes.of({ tabindex: "0", "aria-label": "Script. Escape leaves it." }),
  EditorView.updateListener.of(onUpdate),
];

view.setState(EditorState.create({ extensions }));

export function show(wanted: ScriptView) {
  const isOther = wanted.document !== shown?.document || wanted.name !== shown.name;
  if (isOther && wanted.document === shown?.document) flush();
  if (isOther || wanted.text !== told) {
    clearTimeout(pause);
    pause = 0;
    told = wanted.text;
    view.setState(EditorState.create({ doc: wanted.text, extensions }));
  }
  shown = wanted;
  underline(view, wanted.fault.line ? wanted.fault : null, wanted.fault.line);
}

export const focus = () => view.focus();
