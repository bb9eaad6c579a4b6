// What the page knows of the past, cut into parts that each open by themselves.
// live.js and recorded.js fill it.
//
// A part is an outline, as replay.Part is in Go, with its `number` and, while the page holds its frames,
// its `content`. `from`, `to` and `at` are milliseconds along a timeline that never runs backward.
// A place is { at }, or { part, frame } since frames may share a point, or null for the end.

import { State } from "./state.js";
import { Tree } from "./tree.js";

const maxTrees = 4; // remembered, so that a key frame of a tree that is on the screen leaves it as it is

// The frames of a part. Each gains its `part` and its `index` in it.
export class Content {
  frames = [];
  events = []; // each with its time and place
  causes = [];

  // base is the state before the first frame.
  constructor(part, base) {
    this.part = part;
    this.base = base;
  }

  add(frame) {
    frame.part = this.part;
    frame.index = this.frames.push(frame) - 1;
    for (const event of frame.events ?? []) {
      const placed = { ...event, time: frame.time, at: frame.at, gap: frame.gap, part: this.part.number, frame: frame.index };
      this.events.push(placed);
      if (event.cause) this.causes.push(placed);
    }
  }
}

export class History {
  parts = [];
  revision = 0; // counts changes to the marks
  #trees = new Map();
  #replayed = null;

  get from() { return this.parts[0].from; }
  get to() { return this.parts.at(-1).to; }
  get endPart() { return this.parts.at(-1); }

  part(number) {
    return this.parts[number - this.parts[0].number];
  }

  partAt(at) {
    return this.parts[Math.max(countWhile(this.parts, (part) => part.from <= at) - 1, 0)];
  }

  partsBetween(from, to) {
    const first = this.parts[0].number;
    return this.parts.slice(this.partAt(from).number - first, this.partAt(to).number - first + 1);
  }

  // Returns a promise of the part's content.
  async load(part) {
    return part.content;
  }

  // Asks for a part's content, unless other parts are still on their way.
  want() {}

  // Returns the frame at a place, or null while that is being loaded.
  frameAt(place) {
    let part = this.endPart;
    if (place) part = place.frame === undefined ? this.partAt(place.at) : this.part(place.part) ?? this.parts[0];
    this.want(part);
    const frames = part.content?.frames;
    if (!frames) return null;
    if (!place) return frames.at(-1);
    if (place.frame !== undefined) return frames[place.part === part.number ? place.frame : 0];
    return frames[Math.max(countWhile(frames, (frame) => frame.at <= place.at) - 1, 0)];
  }

  // The state is valid until the next call.
  stateAt(frame) {
    const { content } = frame.part;
    if (this.#replayed?.content !== content || this.#replayed.next > frame.index + 1) {
      this.#replayed = { content, state: new State(content.base), next: 0 };
    }
    const replayed = this.#replayed;
    while (replayed.next <= frame.index) replayed.state.apply(content.frames[replayed.next++]);
    return replayed.state;
  }

  // Returns the place of the nearest frame in a direction, 1 or -1, for which a test holds, or null.
  // Only the parts whose outlines pass mayHave are looked into.
  async search(from, direction, mayHave, test) {
    for (let part = from.part; part; part = this.part(part.number + direction)) {
      const frames = mayHave(part) ? (await this.load(part)).frames : [];
      const beyond = (frame) => (part !== from.part || (frame.index - from.index) * direction > 0) && test(frame);
      const found = direction > 0 ? frames.find(beyond) : frames.findLast(beyond);
      if (found) return placeOf(found);
    }
    return null;
  }

  // Returns the numbers that the "events", or the "causes" among them, run from and up to.
  eventRange(list) {
    return [this.parts[0][list].first, this.parts.at(-1)[list].end];
  }

  // Returns the number of the first event after a frame.
  eventsUpTo(frame, list) {
    return frame.part[list].first + countWhile(frame.part.content[list], (event) => event.frame <= frame.index);
  }

  // Puts a Tree in place of a key frame's description of it.
  adoptTree(frame) {
    if (!frame.tree) return;
    const text = JSON.stringify(frame.tree);
    frame.tree = this.#trees.get(text) ?? new Tree(frame.tree);
    this.#trees.delete(text);
    this.#trees.set(text, frame.tree);
    if (this.#trees.size > maxTrees) this.#trees.delete(this.#trees.keys().next().value);
  }
}

export function placeOf(frame) {
  return { at: frame.at, part: frame.part.number, frame: frame.index };
}

// Returns the length of the first part of a list, for whose items test holds.
export function countWhile(list, test) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(list[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
