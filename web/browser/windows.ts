// Tells Go which part of a long list is in view, so that it renders only the rows near that.
import { emit } from "./bridge";

/** A window is told in steps of this many pixels. web/ui/widget renders a wider margin around it. */
const grain = 200;

const told = new WeakMap<Element, string>();

export function tellWindow(list: HTMLElement) {
  const y = Math.floor(list.scrollTop / grain) * grain;
  const dy = (Math.ceil(innerHeight / grain) + 1) * grain;
  if (told.get(list) === `${list.dataset.window} ${y} ${dy}`) return;
  told.set(list, `${list.dataset.window} ${y} ${dy}`);
  emit({ type: "scrolled", handler: list.dataset.window ?? "", y, dy });
}

export function watchWindows() {
  const onScroll = ({ target }: Event) => {
    if (target instanceof HTMLElement && target.dataset.window) tellWindow(target);
  };
  document.addEventListener("scroll", onScroll, { capture: true, passive: true });
}
