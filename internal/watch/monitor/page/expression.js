// Expressions with their values filled in, as in `0.1 * 100 > 20`.

import * as format from "./format.js";

const longestValue = 40; // characters; a name with a longer value stays a name

// A quoted string, the length of a message's field, or a name with its fields and constant indexes.
const terms = /'[^']*'|"[^"]*"|len\(msg\.[\w.[\]]+\)|(?<![\p{L}\w.])[@\p{L}_][\p{L}\w]*(?:\.[\p{L}_][\p{L}\w]*|\[\d+\])*/gu;
const lastStep = /^(.+)(?:\.([^.[\]]+)|\[([^[\]]+)\])$/;

// Returns the value of a path, given a function that knows those of names or of longer paths.
function valueAt(path, valueOf) {
  const known = valueOf(path);
  const [, outer, field, index] = path.match(lastStep) ?? [];
  if (known !== undefined || !outer) return known;
  const whole = valueAt(outer, valueOf);
  const key = field ?? index.match(/^\d+$/)?.[0] ?? index.match(/^'(.*)'$/)?.[1] ?? valueAt(index, valueOf);
  const item = whole && typeof whole === "object" && Object.hasOwn(whole, key) ? whole[key] : undefined;
  return format.isLeftOut(item) ? undefined : item;
}

function fillIn(text, valueOf) {
  return text.replace(terms, (term) => {
    const value = /^['"]/.test(term) || term.length > 200 ? null : valueAt(term, valueOf) ?? null;
    const shown = value === null ? term : format.value(value);
    return shown.length > longestValue ? term : shown;
  });
}

// Returns a condition's tests, each as its `name`, its `text`, and that text `filled` in.
export function testsOf(node, state) {
  const reading = state.conditions.get(node.id);
  if (!reading) {
    const scripts = node.kind === "Condition" ? node.ports.filter((port) => port.name === "code") : [];
    return scripts.map((test) => ({ ...test, filled: fillIn(test.text, (key) => state.entry(node.scope, key)) }));
  }
  const values = new Map([...(node.constants ?? []), ...(reading.ports ?? [])].map(({ name, value }) => [name, value]));
  const outdated = reading.answer === "unknown" && (reading.age < 0 || reading.age >= reading.max_age);
  for (const { name, value } of outdated ? [] : reading.fields ?? []) {
    values.set(name === "msg" ? name : name.replace(/^(len\()?/, "$1msg."), value);
  }
  return (node.tests ?? []).map((test) => ({ ...test, filled: fillIn(test.text, (path) => values.get(path)) }));
}

// Returns the value of a port that is written as {key} or as a path such as {stations[pick.station].x}, if it has one.
export function portValue(node, port, state) {
  const path = port.text.match(/^\{([^"]{1,200})\}$/)?.[1];
  return path && valueAt(path === "=" ? port.name : path, (key) => state.entry(node.scope, key));
}
