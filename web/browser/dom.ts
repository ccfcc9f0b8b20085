// Patches the panels that Go renders into the page, and passes their events back.
import { Idiomorph } from "idiomorph";
import { element, emit, typing } from "./bridge";
import { keep, recall } from "./settings";
import { tellWindow, watchWindows } from "./windows";

export function patch({ id, html }: { id: string; html: string }) {
  const panel = element(id);
  const pending: HTMLElement[] = [];
  Idiomorph.morph(panel, html, {
    morphStyle: "innerHTML",
    callbacks: {
      // The user owns a field's text and whether a section is open; Go gives their first state. To set a field anew,
      // Go gives it another data-key.
      beforeAttributeUpdated: (name, node) =>
        name !== "open" &&
        !(name === "value" && isTyped(node)) &&
        !(name === "checked" && node.matches("[type=radio]")),
      beforeNodeMorphed: (old, fresh) => {
        if (old.isEqualNode(fresh)) return false; // a step changes two rows of the pass list, and morphing all is slow
        if (!(old instanceof HTMLElement && fresh instanceof HTMLElement)) return true;
        if (old.dataset.key === fresh.dataset.key) return !(old instanceof HTMLTextAreaElement);
        if (isTyped(old) && isTyped(fresh)) old.value = fresh.value;
        if (old instanceof HTMLDetailsElement && fresh instanceof HTMLDetailsElement) old.open = fresh.open;
        if (old.classList.contains("scroll")) old.scrollTop = 0;
        pending.push(old);
        return true;
      },
      afterNodeAdded: (node) => {
        if (node instanceof HTMLElement) pending.push(node, ...node.querySelectorAll<HTMLElement>("[autofocus]"));
      },
    },
  });
  panel.querySelector<HTMLDialogElement>("dialog:not([open])")?.showModal();
  pending.find((node) => node.autofocus)?.focus();
  const current = panel.querySelector<HTMLElement>("[data-reveal]");
  if (current && panel.dataset.revealed !== current.dataset.reveal) current.scrollIntoView({ block: "nearest" });
  panel.dataset.revealed = current?.dataset.reveal;
  panel.querySelectorAll<HTMLElement>("[data-window]").forEach(tellWindow);
  panel.querySelectorAll<HTMLElement>("[data-at]").forEach(placeMenu);
}

/** Puts a context menu at a pixel of its holder, or as near as the window allows, and gives it the keys. */
function placeMenu(menu: HTMLElement) {
  const [x = 0, y = 0] = (menu.dataset.at ?? "").split(" ").map(Number);
  const holder = (menu.parentElement as HTMLElement).getBoundingClientRect();
  menu.style.left = `${Math.max(0, Math.min(x, holder.width - menu.offsetWidth - 4))}px`;
  menu.style.top = `${Math.max(0, Math.min(y, innerHeight - holder.top - menu.offsetHeight - 8))}px`;
  if (!menu.contains(document.activeElement)) menu.querySelector("button")?.focus();
  (menu.parentElement as HTMLElement).oncontextmenu = (event) => event.preventDefault();
}

function isTyped(node: EventTarget | null): node is HTMLInputElement | HTMLTextAreaElement {
  return (
    node instanceof HTMLTextAreaElement ||
    (node instanceof HTMLInputElement && !["checkbox", "radio"].includes(node.type))
  );
}

/** Says whether a key or a paste is meant for a field or for the editor. */
export function isTyping(event: Event): boolean {
  const target = event.composedPath()[0] ?? null;
  const inEditor = event.target instanceof HTMLElement && event.target.dataset.editable === "true";
  return isTyped(target) || target instanceof HTMLSelectElement || inEditor;
}

let keyIsHeld = false;

function forward(type: "click" | "input" | "submit" | "close") {
  const listener = (event: Event) => {
    const source = (event.target as Element).closest(`[data-${type}]`);
    if (!source) return;
    const form = source.closest("form");
    const fields = form ? (Object.fromEntries(new FormData(form)) as Record<string, string>) : undefined;
    const value = "value" in source ? String(source.value) : undefined;
    if (type === "submit") event.preventDefault();
    const repeat = event instanceof MouseEvent && (event.detail > 1 || (event.detail === 0 && keyIsHeld));
    emit({ type: "handler", handler: source.getAttribute(`data-${type}`) ?? "", value, fields, repeat });
  };
  document.addEventListener(type, listener, { capture: true });
}

function keyName(event: KeyboardEvent): string {
  // Many keyboards need Option or AltGr for a sign such as ], and Windows reports AltGr as Ctrl and Alt.
  const composing = event.altKey || event.getModifierState("AltGraph");
  if (composing && !event.metaKey && /^[^a-z\d]$/i.test(event.key)) return event.key;
  const command = event.ctrlKey || event.metaKey;
  const shift = event.shiftKey && (command || event.key.length > 1);
  const key = command && event.key.length === 1 ? event.key.toLowerCase() : event.key;
  return `${command ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

function watchSplitter(splitter: HTMLElement) {
  const panel = element(splitter.getAttribute("aria-controls") ?? "");
  const direction = Number(splitter.dataset.direction);
  const upright = splitter.ariaOrientation === "vertical";
  const name = `${panel.id}-size`;
  const resize = (pixels: string) => {
    document.body.style.setProperty(`--${name}`, pixels && `${pixels}px`);
    keep({ name, value: pixels });
    if (pixels) splitter.ariaValueNow = pixels;
  };
  const grow = (dx: number, dy: number) =>
    resize(String(Math.round(upright ? panel.offsetWidth + direction * dx : panel.offsetHeight + direction * dy)));
  resize(recall(name));
  splitter.ondblclick = () => resize("");
  splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
  splitter.onpointermove = (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) grow(event.offsetX, event.offsetY);
  };
  splitter.onkeydown = (event) => {
    const change = { ArrowLeft: -16, ArrowUp: -16, ArrowRight: 16, ArrowDown: 16 }[event.key];
    if (!change) return;
    event.stopPropagation();
    grow(change, change);
  };
}

/** Arrow keys move the focus within an open menu, and along a row of tabs. */
function rove(event: KeyboardEvent): boolean {
  const target = event.target as HTMLElement;
  const inMenu = target.closest(".menu-holder:has(.menu)");
  const steps: Record<string, number> = inMenu ? { ArrowDown: 1, ArrowUp: -1 } : { ArrowRight: 1, ArrowLeft: -1 };
  const items = [...((inMenu ?? target.closest("[role=tablist]"))?.querySelectorAll("button") ?? [])];
  const next =
    steps[event.key] && items.at((items.indexOf(target as HTMLButtonElement) + (steps[event.key] ?? 0)) % items.length);
  if (next) next.focus();
  return Boolean(next);
}

export function watchPage() {
  for (const type of ["click", "input", "submit", "close"] as const) forward(type);
  watchWindows();
  document.querySelectorAll<HTMLElement>(".splitter").forEach(watchSplitter);
  const showCurrentStep = () => element("passes").querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
  new ResizeObserver(showCurrentStep).observe(element("passes"));
  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented) return;
    keyIsHeld = event.repeat;
    if (rove(event)) return event.preventDefault();
    const zone = (event.target as HTMLElement).closest<HTMLElement>("[data-keys]")?.dataset.keys;
    const handler = zone ?? (isTyping(event) ? "field" : "");
    if (event.ctrlKey || event.metaKey) typing.flush();
    if (emit({ type: "key", handler, value: keyName(event) })) event.preventDefault();
  });
  addEventListener("hashchange", () => {
    const value = location.hash.slice(1);
    typing.flush();
    emit({ type: "address", value });
  });
}
