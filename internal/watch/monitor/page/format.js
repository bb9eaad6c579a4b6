// Words and signs for statuses, values and times.

export const signs = { RUNNING: "▶", SUCCESS: "✓", FAILURE: "✕", HALTED: "■", UNKNOWN: "?", PAUSED: "‖", SKIPPED: "»" };

// The signs of events that concern the record as a whole.
const markSigns = new Map([["restarted", "↻"], ["tree_loaded", "⇄"], ["shut_down", "▼"], ["dropped", "⋯"], ["damaged", "⚠"]]);

// Returns the name of the colour that stands for an event, or for a mark on the timeline.
export function eventTone({ kind, status, cause }) {
  if (markSigns.has(kind)) return "mark";
  if (kind === "run_started") return "RUNNING";
  return cause ? resultTone(status) : "";
}

export function eventSign(event) {
  if (event.kind === "log") return "≡";
  return markSigns.get(event.kind) ?? signs[eventTone(event)] ?? "·";
}

export function resultTone(result) {
  return Object.hasOwn(signs, result) ? result : "HALTED";
}

// Reports whether a value is the journal's note on what it has left out of a large one.
export function isLeftOut(v) {
  return typeof v === "string" && /^…( \d+ more)?$/.test(v);
}

// Returns a value on one line.
export function value(v) {
  if (typeof v === "number") return Number.isInteger(v) || Math.abs(v) >= 1e5 ? String(v) : String(Number(v.toPrecision(6)));
  if (typeof v === "string") return isLeftOut(v) ? v : JSON.stringify(v);
  if (Array.isArray(v)) return `[${v.map(value).join(", ")}]`;
  if (v && typeof v === "object") return `{${Object.entries(v).map(([k, item]) => label(k) + value(item)).join(", ")}}`;
  return String(v ?? "none");
}

function label(field) {
  return field === "…" ? "" : `${field}: `;
}

// Returns a value with a line for each part of it that is too long to share one, much as YAML has it.
export function outline(v, indent = "") {
  const line = value(v);
  if (line.length + indent.length <= 36 || !v || typeof v !== "object") return line;
  const rows = Object.entries(v).map(([key, item]) => `${indent}${Array.isArray(v) ? "- " : label(key)}${outline(item, `${indent}  `)}`);
  return (indent ? "\n" : "") + rows.join("\n");
}

export function seconds(s) {
  if (s >= 7200) return `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min`;
  if (s >= 120) return `${Math.floor(s / 60)} min ${Math.floor(s % 60)} s`;
  const [number, unit] = s >= 1 || s === 0 ? [s, "s"] : s >= 1e-3 ? [s * 1e3, "ms"] : [s * 1e6, "µs"];
  return `${Number(number.toPrecision(number < 100 ? 2 : 3))} ${unit}`;
}

export function timeOfDay(microseconds) {
  return new Date(microseconds / 1000).toTimeString().slice(0, 8);
}

export function clock(microseconds) {
  return `${timeOfDay(microseconds)}.${String(new Date(microseconds / 1000).getMilliseconds()).padStart(3, "0")}`;
}

export function date(microseconds) {
  return `${new Date(microseconds / 1000).toDateString()}, ${timeOfDay(microseconds)}`;
}

export function count(n) {
  return n.toLocaleString("en");
}
