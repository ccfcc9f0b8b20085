// Starts the chip view inside its iframe, and ties its controls to wasm/chip.
import { element } from "./bridge";
import { compile } from "./site";
import { loadGo } from "./wasm";

type Command = (name: string, value: string) => void;

interface Painted {
  view: string;
  playing: boolean;
  step: number;
  last: number;
  status: string;
  labels: { X: number; Y: number; Text: string; Left: boolean }[] | null;
}

const control = <T extends HTMLElement>(selector: string) => document.querySelector(`#controls ${selector}`) as T;

/** Calls `use` with a data attribute of an element of the outer page, now and whenever it changes. */
function follow(source: Element, name: string, use: (value: string) => void) {
  const read = () => use(source.getAttribute(`data-${name}`) ?? "");
  new MutationObserver(read).observe(source, { attributeFilter: [`data-${name}`] });
  read();
}

function started(command: Command) {
  follow(parent.document.documentElement, "theme", (theme) => command("theme", theme));
  follow(frameElement as Element, "hardware", (hardware) => command("show", hardware));
  if (!matchMedia("(prefers-reduced-motion)").matches) command("play", "");
  for (const field of element("controls").querySelectorAll<HTMLInputElement>("[name]")) {
    field.addEventListener(field.type === "button" ? "click" : "input", () => command(field.name, field.value));
  }
  // Ebitengine's canvas would keep the Tab key to itself.
  (document.querySelector("canvas") as HTMLCanvasElement).inert = true;
}

let shownLabels = "";

function painted(json: string) {
  const { view, playing, step, last, status, labels }: Painted = JSON.parse(json);
  [element("message").hidden, element("controls").hidden] = [true, false];
  const views = control<HTMLSelectElement>("[name=view]");
  if (views.value !== view) views.value = view;
  const play = control("[name=play]");
  const action = playing ? "Pause" : "Play";
  if (play.textContent !== action) play.textContent = action;
  Object.assign(control("[name=seek]"), { max: last, value: step });
  Object.assign(control("output"), { ariaLive: playing ? "off" : "polite", textContent: status });
  if (shownLabels === JSON.stringify(labels)) return;
  shownLabels = JSON.stringify(labels);
  const spans = (labels ?? []).map(({ X, Y, Text, Left }) => {
    const span = Object.assign(document.createElement("span"), { textContent: Text });
    Object.assign(span.style, { left: `${X}px`, top: `${Y}px`, translate: Left ? "0" : "-50%" });
    return span;
  });
  element("labels").replaceChildren(...spans);
}

async function start() {
  follow(parent.document.documentElement, "theme", (theme) => {
    document.documentElement.dataset.theme = theme;
  });
  if (!document.createElement("canvas").getContext("webgl2")) {
    throw new Error(
      "it needs WebGL 2, which this browser lacks or has switched off. The rest of Passlens works without it",
    );
  }
  Object.assign(globalThis, { passlensChipStarted: started, passlensChipPainted: painted });
  (await loadGo(await compile("chip")))();
}

start().catch((error: Error) => {
  element("message").textContent = `The chip view cannot start: ${error.message}.`;
});
