// The connection to the server: it fills a history, and keeps trying when the server is lost.

import { LiveHistory } from "./live.js";
import { RecordedHistory } from "./recorded.js";
import { openStream, Refusal } from "./stream.js";

const retryDelay = 1000;

export class Link {
  history = null; // until the server has said whether it has an executor or a recording
  status = "connecting"; // then "open", "lost" or "refused"
  refusal = "";

  constructor(changed) {
    this.changed = changed;
  }

  // Returns once the whole outline of a recording has come. An executor is followed for ever.
  async run() {
    for (;;) {
      try {
        await this.#read();
        if (this.history.complete) return;
        this.status = "lost";
      } catch (error) {
        this.status = error instanceof Refusal ? "refused" : "lost";
        this.refusal = error.message;
      }
      this.changed();
      await new Promise((resolve) => setTimeout(resolve, retryDelay));
    }
  }

  async #read() {
    const { headers, lines, close } = await openStream("outline");
    try {
      const live = headers.get("Btexec-Source") === "live";
      this.history ??= live ? new LiveHistory() : new RecordedHistory(headers, this.changed);
      if (!this.history.carriesOn(headers)) return location.reload();
      this.status = "open";
      this.changed();
      for await (const { value, bytes } of lines) {
        this.history.add(value, bytes);
        this.changed();
      }
    } finally {
      close();
    }
  }
}
