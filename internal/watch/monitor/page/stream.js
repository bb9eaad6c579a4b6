// Reads /journal, which is in the recording format, and reconnects until a recording is complete.

const retryDelay = 1000;
const silenceLimit = 5000; // the server sends at least an empty line each second

// Calls listener.opened(live), then listener.frame(frame, bytes) for each, and listener.lost().
export async function readJournal(listener) {
  for (;;) {
    const link = new AbortController();
    const patiently = (promise) => {
      const timer = setTimeout(() => link.abort(), silenceLimit);
      return promise.catch(() => null).finally(() => clearTimeout(timer));
    };
    const response = await patiently(fetch("journal", { signal: link.signal }));
    if (response?.ok) {
      const live = response.headers.get("Btexec-Source") === "live";
      listener.opened(live);
      const complete = await readFrames(response.body, patiently, listener);
      if (complete && !live) return;
    }
    listener.lost();
    await new Promise((resolve) => setTimeout(resolve, retryDelay));
  }
}

async function readFrames(body, patiently, listener) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = await patiently(reader.read());
    if (!chunk || chunk.done) return chunk !== null;
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines.filter(Boolean)) {
      const frame = JSON.parse(line, /[^.\d]\d{17}/.test(line) ? keepDigits : undefined);
      if (!frame.format) listener.frame(frame, line.length);
    }
  }
}

// Keeps an integer that a JavaScript number would round, such as a time in nanoseconds.
function keepDigits(key, value, context) {
  return Number.isInteger(value) && /^-?\d{17,}$/.test(context?.source) ? BigInt(context.source) : value;
}
