// The history of a running executor, and of those that were at its address before it.

import * as format from "./format.js";
import { Content, History } from "./history.js";
import { State } from "./state.js";

const maxBytes = 32e6; // of frames; the oldest are forgotten
const partBytes = 256e3; // at least
const [shortestGap, longestGap] = [500, 10e3]; // milliseconds of the timeline that a gap takes
const clockDrift = 1e-3; // the most that the executor's clock is taken to run slow by

export class LiveHistory extends History {
  live = true;
  latest = new State();
  hasTree = false; // the executor that is connected has one
  #last = null; // frame
  #started = null; // of the executor that it came from
  #shutDown = false;
  #catchingUp = false; // on a new connection, until a frame comes that is new to the page
  #overlaps = false; // and an earlier one has
  #clock = null; // the executor's `time`, as of performance.now() `when`

  // Takes the headers of a new connection, and reports whether this history can go on with it.
  carriesOn(headers) {
    const time = Number(headers.get("Btexec-Time"));
    this.hasTree = time > 0;
    this.#clock = { time, when: performance.now() };
    this.#catchingUp = this.#last !== null;
    this.#overlaps = false;
    return headers.get("Btexec-Source") === "live";
  }

  #now() {
    return this.#clock.time + (performance.now() - this.#clock.when) * 1000 * (1 - clockDrift);
  }

  // Seconds since the executor made the latest frame. It makes one every second.
  get lag() {
    return (this.#now() - this.#last.time) / 1e6;
  }

  add(frame, bytes) {
    if (frame.format) return; // the header
    this.hasTree = true;
    if (frame.time > this.#now()) this.#clock = { time: frame.time, when: performance.now() };
    const restarted = this.#last !== null && frame.tree !== undefined && frame.started !== this.#started;
    if (this.#catchingUp && !restarted && frame.time <= this.#last.time) {
      this.#overlaps = true; // the server sends its history again
      return;
    }
    if (frame.tree) this.#addKey(frame, restarted);
    else frame.at = this.#last.at + this.#stepTo(frame);
    this.#catchingUp = false;
    this.#append(frame, bytes);
  }

  #stepTo(frame) {
    return Math.min(Math.max((frame.time - this.#last.time) / 1000, 0), longestGap);
  }

  #addKey(frame, restarted) {
    const gap = this.#last && this.#gapBefore(frame, restarted);
    if (gap) {
      frame.events = [{ ...gap, node: -1, cause: true }, ...(frame.events ?? [])];
      frame.gap = Math.max(this.#stepTo(frame), shortestGap);
    }
    frame.at = this.#last ? this.#last.at + (frame.gap ?? this.#stepTo(frame)) : 0;
    this.#started = frame.started;
    this.#shutDown = false;
    this.adoptTree(frame);
  }

  // Returns the event for what the page has missed before a key frame, if anything.
  #gapBefore(frame, restarted) {
    const silence = `nothing was heard for ${format.seconds(Math.max(frame.time - this.#last.time, 0) / 1e6)}`;
    if (restarted) return { kind: "restarted", text: `the executor restarted${this.#shutDown ? "" : " with no shutdown seen"}; ${silence}` };
    if (this.#catchingUp && !this.#overlaps) return { kind: "dropped", text: `the page was disconnected; ${silence}` };
    const lost = (frame.dropped ?? 0) - this.latest.dropped;
    return lost > 0 ? { kind: "dropped", text: `${lost} frames were dropped before this` } : null;
  }

  #append(frame, bytes) {
    let part = this.parts.at(-1);
    if (!part || part.bytes > Math.max(partBytes, 50 * this.latest.nodes.length)) part = this.#beginPart(frame, part);
    part.content.add(frame);
    part.to = frame.at;
    part.bytes += bytes;
    for (const list of ["events", "causes"]) part[list].end = part[list].first + part.content[list].length;
    if (frame.events?.some((event) => event.cause)) this.revision++;
    if (frame.events?.some((event) => event.kind === "shut_down")) this.#shutDown = true;
    this.latest.apply(frame);
    this.#last = frame;
  }

  #beginPart(frame, before) {
    const part = { number: before ? before.number + 1 : 0, from: frame.at, time: frame.time, bytes: 0, changes: true };
    for (const list of ["events", "causes"]) part[list] = { first: before?.[list].end ?? 0 };
    part.content = new Content(part, new State(this.latest));
    let held = this.parts.reduce((sum, { bytes }) => sum + bytes, 0);
    while (held > maxBytes) held -= this.parts.shift().bytes;
    this.parts.push(part);
    return part;
  }

  stateAt(frame) {
    return frame === this.#last ? this.latest : super.stateAt(frame);
  }

  // Returns a promise of the "events" or "causes" with numbers from low up to high.
  async events(list, low, high) {
    return this.parts.flatMap((part) => {
      const { first } = part[list];
      return part.content[list].slice(Math.max(low - first, 0), Math.max(high - first, 0));
    });
  }
}
