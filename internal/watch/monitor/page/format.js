// Words and signs for statuses, values and times.

export const signs = { RUNNING: "▶", SUCCESS: "✓", FAILURE: "✕", HALTED: "■", SKIPPED: "»" };

// Returns the status whose colour and sign stand for an event, if any.
export function eventTone(event) {
  if (event.kind === "run_started") return "RUNNING";
  return event.cause ? resultTone(event.status) : "";
}

export function resultTone(result) {
  return Object.hasOwn(signs, result) ? result : "HALTED";
}

export function value(v) {
  if (typeof v === "number") return Number.isInteger(v) || Math.abs(v) >= 1e5 ? String(v) : String(Number(v.toPrecision(6)));
  if (typeof v === "string") return JSON.stringify(v);
  if (Array.isArray(v)) return `[${v.map(value).join(", ")}]`;
  if (v && typeof v === "object") return `{${Object.entries(v).map(([k, item]) => `${k}: ${value(item)}`).join(", ")}}`;
  return String(v ?? "none");
}

export function seconds(s) {
  if (s >= 7200) return `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min`;
  if (s >= 120) return `${Math.floor(s / 60)} min ${Math.floor(s % 60)} s`;
  const [number, unit] = s >= 1 || s === 0 ? [s, "s"] : s >= 1e-3 ? [s * 1e3, "ms"] : [s * 1e6, "µs"];
  return `${Number(number.toPrecision(number < 100 ? 2 : 3))} ${unit}`;
}

export function clock(microseconds) {
  const date = new Date(microseconds / 1000);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, "0")}`;
}

export function count(n) {
  return n.toLocaleString("en");
}
