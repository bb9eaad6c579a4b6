// The history of a recording. The page holds the outline of every part, and the frames of only a few.

import { Content, History } from "./history.js";
import { State } from "./state.js";
import { openStream } from "./stream.js";

const maxBytes = 24e6; // of frames; the parts that were wanted longest ago are let go
const leastParts = 3; // are kept, whatever their size
const maxFetches = 2; // at once, so that dragging across the timeline builds up no queue
const retryDelay = 1000;

export class RecordedHistory extends History {
  live = false;
  complete = false; // the server has read all that it can
  error = ""; // why that is not the whole recording
  lost = false; // the server no longer answers
  #source;
  #fetches = 0;
  #outlined = 0; // parts, on this connection
  #loads = new Map(); // part -> promise of its content, the latest wanted last

  constructor(headers, changed) {
    super();
    this.#source = headers.get("Btexec-Started");
    this.changed = changed;
  }

  // Takes the headers of a new connection, and reports whether this history can go on with it.
  carriesOn(headers) {
    this.#outlined = 0;
    return headers.get("Btexec-Started") === this.#source;
  }

  // Until the end has been read, the page rests on the first part.
  get endPart() {
    return this.complete ? this.parts.at(-1) : this.parts[0];
  }

  add(outline) {
    if (outline.done) {
      this.complete = true;
      this.error = outline.error ?? "";
    } else if (this.#outlined++ === this.parts.length) {
      const number = this.parts.length;
      this.parts.push({ ...outline, number, marks: outline.marks?.map((mark) => ({ ...mark, part: number, cause: true })) ?? [] });
    }
    this.revision++;
  }

  want(part) {
    if (this.#loads.has(part) || this.#fetches < maxFetches) this.load(part);
  }

  load(part) {
    const loading = this.#loads.get(part) ?? this.#fetchPart(part);
    this.#loads.delete(part);
    this.#loads.set(part, loading);
    return loading;
  }

  async #fetchPart(part) {
    const frames = await this.#fetch(`part=${part.number}`);
    const content = new Content(part, new State());
    for (const frame of frames) {
      this.adoptTree(frame);
      content.add(frame);
    }
    part.content = content;
    this.#letGo();
    this.revision++;
    this.changed();
    return content;
  }

  #letGo() {
    const held = [...this.#loads.keys()].filter((part) => part.content);
    let bytes = held.reduce((sum, part) => sum + part.bytes, 0);
    while (bytes > maxBytes && held.length > leastParts) {
      const part = held.shift();
      bytes -= part.bytes;
      part.content = null;
      this.#loads.delete(part);
    }
  }

  // Returns a promise of the "events" or "causes" with numbers from low up to high.
  events(list, low, high) {
    return this.#fetch(`events=${low}&count=${high - low}${list === "causes" ? "&causes" : ""}`);
  }

  // Returns the lines of a response. While the server is gone, it keeps trying.
  async #fetch(query) {
    this.#fetches++;
    let values = await this.#tryFetch(query);
    while (!values) {
      await new Promise((resolve) => setTimeout(resolve, retryDelay));
      values = await this.#tryFetch(query);
    }
    this.#fetches--;
    return values;
  }

  async #tryFetch(query) {
    try {
      const { headers, lines } = await openStream(query);
      if (headers.get("Btexec-Started") !== this.#source) return location.reload();
      const values = [];
      for await (const { value } of lines) values.push(value);
      this.lost = false;
      return values;
    } catch {
      this.lost = true;
      return null;
    } finally {
      this.changed();
    }
  }
}
