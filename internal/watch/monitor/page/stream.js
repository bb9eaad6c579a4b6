// Reads lines of JSON from /journal.

const silenceLimit = 5000; // the server sends at least an empty line each second

// The server has answered, but with an error, whose message is meant for people.
export class Refusal extends Error {}

// Returns the response's headers, a way to close it, and its lines, each as { value, bytes }.
// It throws, and so do the lines, if the server is silent or the response breaks off.
export async function openStream(query) {
  const link = new AbortController();
  const patiently = (promise) => {
    const timer = setTimeout(() => link.abort(), silenceLimit);
    return promise.finally(() => clearTimeout(timer));
  };
  const response = await patiently(fetch(`journal?${query}`, { signal: link.signal }));
  if (!response.ok) throw new Refusal((await patiently(response.text())).trim());
  return { headers: response.headers, close: () => link.abort(), lines: readLines(response.body, patiently) };
}

async function* readLines(body, patiently) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const chunk = await patiently(reader.read());
    if (chunk.done) return;
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines.filter(Boolean)) {
      yield { value: JSON.parse(line, /[^.\d]\d{17}/.test(line) ? keepDigits : undefined), bytes: line.length };
    }
  }
}

// Keeps an integer in a value that a JavaScript number would round, such as a time in nanoseconds.
function keepDigits(key, value, context) {
  const ours = key === "time" && "tick" in this;
  return !ours && Number.isInteger(value) && /^-?\d{17,}$/.test(context?.source) ? BigInt(context.source) : value;
}
