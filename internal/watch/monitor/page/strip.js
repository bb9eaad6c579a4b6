// The timeline's strip: which stretch of time it shows, and pointing, dragging and zooming in it.

import { drawStrip, inset, survey } from "./stripdraw.js";
import { colours } from "./theme.js";

const shortestSpan = 20; // milliseconds
const detailBytes = 8e6; // the frames of the stretch are loaded once they are no more than this
const reach = { mouse: 7, touch: 16 }; // pixels within which a click goes to a mark
const slack = 4; // pixels that a click may move

export class Strip {
  #history = null;
  #span = Infinity;
  #from = 0;
  #cursor = 0;
  #revealing = false;
  #pointers = new Map();
  #press = null; // the view, and where the pointer went down; the view stands still until it is lifted
  #picture = null;
  #surveyed = "";
  #drawn = "";

  constructor(canvas, goTo, changed) {
    Object.assign(this, { canvas, goTo, changed });
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#up(event);
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get zoomed() { return this.#span !== Infinity; }
  get #width() { return Math.max(this.canvas.clientWidth - 2 * inset, 1); }

  // The stretch that is shown.
  get view() {
    if (this.#press) return this.#press.view;
    const { from, to } = this.#history;
    const span = Math.max(Math.min(this.#span, to - from), 1);
    return { from: Math.max(Math.min(this.#from, to - span), from), span };
  }

  xOf(at) {
    const { from, span } = this.view;
    return inset + ((at - from) / span) * this.#width;
  }

  #atOf(x) {
    const { from, span } = this.view;
    return from + Math.min(Math.max((x - inset) / this.#width, 0), 1) * span;
  }

  // Zooms in by a factor, about a point that stays where it is. A factor of 0 shows everything.
  zoom(factor, about = this.#cursor) {
    if (!this.#history) return;
    const { from, span } = this.view;
    const wanted = Math.max(span / factor, shortestSpan);
    this.#span = wanted >= this.#history.to - this.#history.from ? Infinity : wanted;
    this.#from = this.zoomed ? about - ((about - from) / span) * wanted : 0;
    this.changed();
  }

  #pan(pixels) {
    const { from, span } = this.view;
    this.#from = from + (pixels / this.#width) * span;
    this.changed();
  }

  #wheel(event) {
    event.preventDefault();
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.#pan(event.deltaX || event.deltaY);
    else this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.004)), this.#atOf(event.offsetX));
  }

  #down(event) {
    if (!this.#picture) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, event.offsetX);
    this.#press = this.#pointers.size === 1 ? { view: this.view, x: event.offsetX, mark: this.#markNear(event) } : null;
  }

  #move(event) {
    const [x, before] = [event.offsetX, this.#pointers.get(event.pointerId)];
    if (before === undefined) {
      const mark = this.#markNear(event);
      this.canvas.style.cursor = mark ? "pointer" : "";
      this.canvas.title = mark?.text ?? "";
      return;
    }
    this.#pointers.set(event.pointerId, x);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other !== undefined) {
      this.zoom(Math.max(Math.abs(x - other), slack) / Math.max(Math.abs(before - other), slack), this.#atOf(other));
    } else if (this.#press && (this.#press.dragged || Math.abs(x - this.#press.x) > slack)) {
      this.#press.dragged = true;
      const toTheEnd = !this.zoomed && x >= inset + this.#width;
      this.goTo(toTheEnd ? null : { at: this.#atOf(x) });
    }
  }

  #up(event) {
    const press = this.#press;
    if (press && !press.dragged && event.type === "pointerup") this.goTo(press.mark ?? { at: this.#atOf(press.x) });
    this.#pointers.delete(event.pointerId);
    this.#press = null;
    this.changed();
  }

  #markNear({ offsetX, pointerType }) {
    let [nearest, distance] = [null, reach[pointerType] ?? reach.mouse];
    for (const { x, mark } of this.#picture?.stems ?? []) {
      if (Math.abs(x - offsetX) <= distance) [nearest, distance] = [mark, Math.abs(x - offsetX)];
    }
    return nearest;
  }

  // Has the next drawing bring the cursor into view.
  reveal() {
    this.#revealing = true;
  }

  #shows(at) {
    const { from, span } = this.view;
    return at >= from && at <= from + span + 1e-3;
  }

  // Draws the strip with its cursor at a point. It follows a cursor that leaves the view, but not one
  // that the user has zoomed or panned away from.
  draw(history, cursor) {
    this.#history = history;
    if ((this.#revealing || this.#shows(this.#cursor)) && !this.#shows(cursor)) this.#from = cursor - this.view.span / 2;
    this.#cursor = cursor;
    this.#revealing = false;
    const { view, canvas } = this;
    const parts = history.partsBetween(view.from, view.from + view.span);
    if (history.complete && parts.reduce((sum, part) => sum + part.bytes, 0) <= detailBytes) {
      for (const part of parts) history.want(part);
    }

    // A long strip changes by less than a pixel with each frame.
    const width = canvas.clientWidth;
    const scale = Math.round(Math.log(view.span) * width);
    const surveyed = [scale, Math.round((view.from / view.span) * width), width, history.revision].join();
    if (surveyed !== this.#surveyed) this.#picture = survey(history, parts, view, width);
    const drawn = [surveyed, Math.round(this.xOf(cursor)), colours.text, canvas.clientHeight].join();
    if (drawn !== this.#drawn) drawStrip(canvas, this.#picture, this.xOf(cursor));
    [this.#surveyed, this.#drawn] = [surveyed, drawn];
  }
}
