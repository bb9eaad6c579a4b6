// The frames that the page holds, and the state at any one of them.

import { State } from "./state.js";
import { Tree } from "./tree.js";

const checkpointBytes = 256e3; // of frames between two saved states, at least
const longestGap = 2000; // milliseconds: longer silences, such as between two executors, are shortened

export class History {
  // Each frame gains `at`: milliseconds along a timeline that never runs backward.
  frames = [];
  events = []; // with their frame and tree
  latest = new State();
  #checkpoints = []; // { frame, state after it, bytes of frames from it on }
  #replayed = null;
  #treeText = "";

  get first() { return this.frames[0]; }
  get last() { return this.frames.at(-1); }

  add(frame, bytes) {
    const last = this.last;
    frame.at = last ? last.at + Math.min(Math.max((frame.time - last.time) / 1000, 0), longestGap) : 0;
    frame.number = last ? last.number + 1 : 0;
    if (frame.tree) this.#addKey(frame);
    this.frames.push(frame);
    this.latest.apply(frame);
    for (const event of frame.events ?? []) this.events.push({ ...event, frame, tree: this.latest.tree });

    const checkpoint = this.#checkpoints.at(-1);
    if (!checkpoint || checkpoint.bytes > Math.max(checkpointBytes, 50 * this.latest.nodes.length)) {
      this.#checkpoints.push({ frame, state: new State(this.latest), bytes });
    } else {
      checkpoint.bytes += bytes;
    }
  }

  #addKey(frame) {
    const text = JSON.stringify(frame.tree);
    frame.tree = text === this.#treeText ? this.latest.tree : new Tree(frame.tree);
    this.#treeText = text;
    const lost = (frame.dropped ?? 0) - (this.latest.dropped ?? 0);
    if (lost > 0) (frame.events ??= []).unshift({ cause: true, text: `${lost} frames were dropped before this` });
  }

  // Forgets the oldest frames beyond a number of bytes.
  trim(limit) {
    let bytes = this.#checkpoints.reduce((sum, c) => sum + c.bytes, 0);
    while (bytes > limit && this.#checkpoints.length > 1) {
      bytes -= this.#checkpoints.shift().bytes;
      const start = this.#checkpoints[0].frame.number;
      this.frames.splice(0, start - this.first.number);
      this.events = this.events.filter((event) => event.frame.number >= start);
    }
  }

  frame(number) {
    return this.frames[number - this.first.number];
  }

  // Returns the last frame at or before a point of the timeline.
  frameAt(at) {
    return this.frames[Math.max(countWhile(this.frames, (frame) => frame.at <= at) - 1, 0)];
  }

  stateAt(frame) {
    if (frame === this.last) return this.latest;
    if (frame === this.#replayed?.frame) return this.#replayed.state;
    const checkpoint = this.#checkpoints[countWhile(this.#checkpoints, (c) => c.frame.number <= frame.number) - 1];
    const state = new State(checkpoint.state);
    for (let n = checkpoint.frame.number + 1; n <= frame.number; n++) state.apply(this.frame(n));
    this.#replayed = { frame, state };
    return state;
  }

  // Returns the nearest frame in a direction, 1 or -1, in which the tree did something.
  step(from, direction) {
    for (let n = from.number + direction, frame; (frame = this.frame(n)); n += direction) {
      if (frame.transitions || frame.events) return frame;
    }
    return direction > 0 ? this.last : this.first;
  }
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
