// The graph's canvas: a painter of the display lists of web/scene/display, and the gestures on it.
import { element, emit } from "./bridge";

export interface Style {
  Fill: string;
  Stroke: string;
  Width: number;
  Dash: number[] | null;
  Font: string;
  Align: CanvasTextAlign | "";
  Weight: number;
}

enum Code {
  Style,
  Rect,
  Move,
  Line,
  Curve,
  Paint,
  Text,
  Alpha,
}

let styles: Style[] = [];

export function setStyles(table: Style[]) {
  styles = table;
}

/** Paints the canvas at the screen's own resolution. Each of the texts ends with a NUL. */
export function paint(bytes: Uint8Array, texts: string) {
  const [codes, strings] = [new Float32Array(bytes.buffer), texts.split("\0")];
  const canvas = element<HTMLCanvasElement>("graph");
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  let style = styles[0];
  if (!context || !style) return;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  Object.assign(context, { fillStyle: style.Fill, textBaseline: "middle", lineJoin: "round", globalAlpha: 1 });
  context.fillRect(0, 0, width / devicePixelRatio, height / devicePixelRatio);
  context.beginPath();
  let at = 0;
  let font = "";
  const next = () => codes[at++] as number;
  while (at < codes.length) {
    switch (next()) {
      case Code.Style:
        style = styles[next()] as Style;
        if (style.Fill) context.fillStyle = style.Fill;
        if (style.Stroke) context.strokeStyle = style.Stroke;
        context.lineWidth = style.Width;
        context.textAlign = style.Align || "left";
        context.setLineDash(style.Dash ?? []);
        break;
      case Code.Rect:
        // Far views have thousands of square corners, and those are several times as quick.
        if (codes[at + 4]) context.roundRect(next(), next(), next(), next(), next());
        else {
          context.rect(next(), next(), next(), next());
          at++;
        }
        break;
      case Code.Move:
        context.moveTo(next(), next());
        break;
      case Code.Line:
        context.lineTo(next(), next());
        break;
      case Code.Curve:
        context.bezierCurveTo(next(), next(), next(), next(), next(), next());
        break;
      case Code.Paint:
        if (style.Fill) context.fill();
        if (style.Stroke) context.stroke();
        context.beginPath();
        break;
      case Code.Text: {
        const [x, y, size, room] = [next(), next(), next(), next()];
        const wanted: string = `${style.Weight} ${size}px ${style.Font}`;
        if (wanted !== font) context.font = font = wanted;
        context.fillText(strings[next()] ?? "", x, y, room);
        break;
      }
      case Code.Alpha:
        context.globalAlpha = next();
    }
  }
}

/**
 * Turns pointers and the wheel into events: press, drag, release or click, open (a double click), menu, hover, pan
 * and zoom.
 */
export function watchGestures(canvas: HTMLElement) {
  const clickSlop = 4;
  const pointers = new Map<number, { x: number; y: number }>();
  const send = (type: string, rest: object) => emit({ type, ...rest });
  const position = (event: MouseEvent) => ({ x: event.offsetX, y: event.offsetY, shift: event.shiftKey });
  let travelled = 0;

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, position(event));
    travelled = pointers.size > 1 ? Number.POSITIVE_INFINITY : 0;
    send("press", position(event));
  };
  canvas.onpointermove = (event) => {
    const [was, now] = [pointers.get(event.pointerId), position(event)];
    if (!was) return void send("hover", now);
    const [dx, dy] = [now.x - was.x, now.y - was.y];
    const other = [...pointers.values()].find((pointer) => pointer !== was);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(dx, dy);
    if (!other) return void send("drag", { ...now, dx, dy });
    const reach = (from: { x: number; y: number }) => Math.max(1, Math.hypot(from.x - other.x, from.y - other.y));
    send("pan", { dx: dx / 2, dy: dy / 2 });
    send("zoom", { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2, factor: reach(now) / reach(was) });
  };
  canvas.onpointerup = (event) => {
    if (pointers.delete(event.pointerId)) send(travelled < clickSlop ? "click" : "release", position(event));
  };
  canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
  canvas.onpointerleave = () => send("leave", {});
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    pointers.clear();
    send("menu", position(event));
  };
  canvas.ondblclick = (event) => send("open", position(event));
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 24;
      const [dx, dy] = [-event.deltaX * unit, -event.deltaY * unit];
      // A trackpad's pinch arrives as small turns of the wheel with Ctrl held.
      const factor = Math.exp(Math.max(-25, Math.min(25, dy)) / 100);
      if (event.ctrlKey || event.metaKey) send("zoom", { ...position(event), factor });
      else send("pan", { dx, dy });
    },
    { passive: false },
  );
  new ResizeObserver(() => send("resize", { x: canvas.clientWidth, y: canvas.clientHeight })).observe(canvas);
}
