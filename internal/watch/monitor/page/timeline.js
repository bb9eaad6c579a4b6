// The moment that the page shows, and the buttons and keys that choose it.

import { byId, fill } from "./dom.js";
import * as format from "./format.js";
import { placeOf } from "./history.js";
import { Strip } from "./strip.js";

const isChange = (frame) => frame.events || (frame.transitions && !frame.tree);
const isMarked = (frame) => frame.events?.some((event) => event.cause);

export class Timeline {
  history = null;
  place = null; // as history.js has it
  #shown = null; // the frame
  #playingSince = null;
  #stepping = Promise.resolve(); // steps wait for each other, as one may have to load a part

  constructor(changed) {
    this.changed = changed;
    this.strip = new Strip(byId("timeline"), (place) => this.goTo(place), changed);
    byId("back").onclick = () => this.#step(-1);
    byId("forward").onclick = () => this.#step(1);
    byId("play").onclick = () => this.#playOrPause();
    byId("live").onclick = byId("return").onclick = () => this.goTo(null);
    byId("widen").onclick = () => this.strip.zoom(1 / 3);
    byId("narrow").onclick = () => this.strip.zoom(3);
    byId("timeline").addEventListener("keydown", (event) => this.#key(event));
  }

  goTo(place) {
    this.place = place;
    this.#playingSince = null;
    this.strip.reveal();
    this.changed();
  }

  #step(direction, mayHave = (part) => part.changes, test = isChange) {
    this.#stepping = this.#stepping.then(async () => {
      const from = this.history?.frameAt(this.place) ?? this.#shown;
      if (!from) return;
      const found = await this.history.search(from, direction, mayHave, test);
      this.goTo(found ?? (direction > 0 ? null : this.#start));
    });
  }

  get #start() {
    return { at: this.history.from, part: this.history.parts[0].number, frame: 0 };
  }

  #key(event) {
    const toMark = (direction) => this.#step(direction, ({ causes }) => causes.end > causes.first, isMarked);
    const action = {
      "ArrowLeft": () => this.#step(-1),
      "ArrowRight": () => this.#step(1),
      "PageUp": () => toMark(-1),
      "PageDown": () => toMark(1),
      "Home": () => this.goTo(this.#start),
      "End": () => this.goTo(null),
      "+": () => byId("narrow").click(),
      "=": () => byId("narrow").click(),
      "-": () => byId("widen").click(),
      "0": () => this.strip.zoom(0),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  get #moving() {
    return this.#playingSince !== null || (this.place === null && this.history.live);
  }

  #playOrPause() {
    if (!this.#shown) return;
    if (this.#moving) return this.goTo(placeOf(this.#shown));
    this.goTo({ at: this.place ? this.#shown.at : this.history.from });
    this.#playingSince = performance.now();
  }

  // Moves on if playing, draws, and returns the frame to show, or null while that is being loaded.
  update(history) {
    this.history = history;
    if (this.#playingSince !== null) {
      const now = performance.now();
      this.place = { at: this.place.at + now - this.#playingSince };
      this.#playingSince = now;
      if (this.place.at >= history.to) this.goTo(null);
      this.changed();
    }
    const frame = history.frameAt(this.place);
    this.#shown = frame ?? this.#shown;
    if (!this.#shown) return null;
    const { time, at } = this.#shown;
    this.strip.draw(history, this.place?.at ?? at);
    fill(byId("clock"), format.clock(time));
    byId("clock").title = format.date(time);
    Object.assign(byId("timeline"), { ariaValueMin: history.from, ariaValueMax: history.to, ariaValueNow: at, ariaValueText: format.date(time) });
    fill(byId("play"), this.#moving ? "Pause" : "Play");
    fill(byId("live"), history.live ? "Live" : "End");
    byId("live").ariaPressed = this.place === null;
    byId("widen").disabled = !this.strip.zoomed;
    return frame;
  }
}
