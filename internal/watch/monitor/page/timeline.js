// The moment that the page shows, and the strip for choosing it: tick times, runs and causes.

import { byId, clearCanvas, fill } from "./dom.js";
import * as format from "./format.js";
import { colours } from "./theme.js";

export class Timeline {
  #at = null; // the point shown, or null for the end
  #frame = null; // set when a frame is chosen, because several may share a point
  #playingSince = null;
  #dragging = false;
  #end = 0; // stands still while dragging
  #drawn = "";

  constructor(history, changed) {
    this.history = history;
    this.changed = changed;
    const scrub = byId("scrub");
    scrub.oninput = () => this.#goTo(Number(scrub.value));
    scrub.onpointerdown = () => (this.#dragging = true);
    scrub.onpointerup = scrub.onpointercancel = () => (this.#dragging = false);
    byId("back").onclick = () => this.step(-1);
    byId("forward").onclick = () => this.step(1);
    byId("play").onclick = () => this.playOrPause();
    byId("live").onclick = () => this.#goTo(null);
  }

  get frame() {
    const { history } = this;
    if (this.#at === null) return history.last;
    return this.#frame && history.frame(this.#frame.number) === this.#frame ? this.#frame : history.frameAt(this.#at);
  }

  #goTo(at, frame = null) {
    [this.#at, this.#frame, this.#playingSince] = [at, frame, null];
    this.changed();
  }

  show(frame) {
    this.#goTo(frame.at, frame);
  }

  step(direction) {
    if (this.history.last) this.show(this.history.step(this.frame, direction));
  }

  get #moving() {
    return this.#playingSince !== null || (this.#at === null && this.live);
  }

  playOrPause() {
    if (!this.history.last) return;
    if (this.#moving) return this.show(this.frame);
    this.#goTo(this.frame === this.history.last && !this.live ? this.history.first.at : this.#at);
    this.#playingSince = performance.now();
  }

  // Moves on if playing, and draws.
  update() {
    const { first, last } = this.history;
    if (this.#playingSince !== null) {
      const now = performance.now();
      this.#at += now - this.#playingSince;
      this.#playingSince = now;
      if (this.#at >= last.at) this.#goTo(null);
      this.changed();
    }
    if (!this.#dragging) {
      this.#end = last.at;
      Object.assign(byId("scrub"), { min: first.at, max: last.at, value: this.#at ?? last.at });
    }
    const time = this.frame.time;
    fill(byId("clock"), format.clock(time));
    byId("clock").title = byId("scrub").ariaValueText = new Date(time / 1000).toLocaleString();
    fill(byId("play"), this.#moving ? "Pause" : "Play");
    fill(byId("live"), this.live ? "Live" : "End");
    byId("live").ariaPressed = this.#at === null;

    // A long strip changes by less than a pixel with each frame.
    const canvas = byId("timeline");
    const pixel = Math.round(Math.log(this.#end - first.at + 1) * canvas.clientWidth);
    const key = [first.number, pixel, canvas.clientWidth, colours.text, this.history.events.length > 2000 || this.history.events.length].join();
    if (key !== this.#drawn) this.#draw(canvas);
    this.#drawn = key;
  }

  #draw(canvas) {
    const { context: c, width, height } = clearCanvas(canvas);
    const { frames, events, first } = this.history;
    const column = (frame) => 1 + Math.floor(((frame.at - first.at) / (this.#end - first.at || 1)) * (width - 3));
    c.fillStyle = colours.page;
    c.fillRect(0, 0, width, height);

    const longest = new Float64Array(Math.max(width, 1));
    const running = new Uint8Array(longest.length);
    let [timed, from, state] = [0, 0, ""];
    for (const frame of frames) {
      const x = column(frame);
      if (frame.timing) {
        const start = Math.max(timed, column({ at: frame.at - 1000 }));
        for (let i = start; i <= x; i++) longest[i] = Math.max(longest[i], frame.timing.max);
        timed = x;
      }
      if (state === "running" || (!state && frame.timing)) running.fill(1, from, x + 1);
      [from, state] = [x, frame.run?.state ?? state];
    }
    const top = longest.reduce((a, b) => Math.max(a, b));
    longest.forEach((micro, x) => {
      const bar = top ? Math.sqrt(micro / top) * (height - 24) : 0;
      c.fillStyle = colours.edge;
      c.fillRect(x, height - 4 - bar, 1, bar);
      c.fillStyle = running[x] ? colours.RUNNING : colours.line;
      c.fillRect(x, height - 3, 1, 3);
    });

    c.font = `10px ${colours.font}`;
    c.fillStyle = colours.muted;
    const span = format.seconds((this.#end - first.at) / 1000);
    c.fillText(top ? `${span} · longest tick ${format.seconds(top / 1e6)}` : span, 5, 23);
    c.font = `11px ${colours.font}`;
    c.textAlign = "center";
    const marked = new Map(); // one cause a column
    for (const event of events) if (event.cause) marked.set(column(event.frame), format.eventTone(event));
    for (const [x, tone] of marked) {
      c.fillStyle = colours[tone];
      c.fillRect(x, 13, 1, height - 13);
      c.fillText(format.signs[tone], Math.min(Math.max(x, 5), width - 7), 10);
    }
    c.textAlign = "left";
  }
}
