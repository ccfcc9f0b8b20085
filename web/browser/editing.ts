// What the editors of IR and of scripts share.
import { setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import type { Fault } from "./bridge";

/** In a shadow root CodeMirror adopts its style sheets, so the content security policy need not allow inline styles. */
export function viewIn(holder: HTMLElement): EditorView {
  const root = holder.attachShadow({ mode: "open" });
  return new EditorView({ root, parent: root });
}

/** Left to replace a selection itself, Chromium keeps its colours in inline styles, which the page's policy forbids. */
export function typeOver({ inputType, data }: InputEvent, view: EditorView): boolean {
  const replaces = inputType === "insertText" && !view.state.selection.main.empty && !view.state.readOnly;
  if (!replaces || data === null) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** Gives the keys back to the page. */
export function leave(view: EditorView): boolean {
  if (view.state.readOnly) return false;
  view.contentDOM.blur();
  return true;
}

export function lineOf(view: EditorView, number: number) {
  return view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
}

/** Marks a fault on a line, or takes the mark away. */
export function underline(view: EditorView, fault: Fault | null, number: number | undefined) {
  if (!fault || !number) return view.dispatch(setDiagnostics(view.state, []));
  const line = lineOf(view, number);
  const from = Math.min(line.to, line.from + (fault.column ? fault.column - 1 : Math.max(0, line.text.search(/\S/))));
  const to = from + (/^\S*/.exec(view.state.sliceDoc(from, line.to))?.[0].length ?? 0);
  view.dispatch(setDiagnostics(view.state, [{ from, to, severity: "error", message: fault.message }]));
  if (!view.hasFocus) view.dispatch({ effects: EditorView.scrollIntoView(from, { y: "center" }) });
}
