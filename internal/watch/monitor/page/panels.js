// The text around the tree: the selected node, conditions, goals, blackboard and timing.

import { box, byId, fill } from "./dom.js";
import { placeOf, placeText } from "./draw.js";
import { portValue, testsOf } from "./expression.js";
import * as format from "./format.js";
import { goalTone } from "./state.js";

const maxRows = 50; // in one panel; searching narrows a longer list
const longValue = 80; // characters; a longer value opens with a click
const opened = new Set(); // the keys of those that are open
const answerTones = new Map([["true", "SUCCESS"], ["false", "FAILURE"]]);

const pair = (name, text) => box("pair", [box("", name), box("", text)]);
const pill = (tone, text) => box(`pill ${tone}`, `${format.signs[tone] ?? ""} ${text}`.trim());
const head = (title, badge) => box("head", [box("", title), badge]);

// view has the `selected` node, the search's `query`, and whether the state is that of the `present`.
// view.goTo selects a node, and view.changed asks for the panels to be shown again.
export function showPanels(state, view) {
  showNode(state, view);
  showConditions(state, view);
  showGoals(state, view);
  showTiming(state.timing);
  showBlackboard(state, view);
}

// Returns a pill for what the executor has reported, which in a state that is not the present may no longer hold.
function reportPill(tone, text, view) {
  return view.present ? pill(tone, text) : pill("", `was ${text}`);
}

function valueRow(name, value, view, key = name) {
  const line = format.value(value);
  if (line.length <= longValue) return pair(name, line);
  const toggle = (event) => {
    event.stopPropagation();
    if (!opened.delete(key)) opened.add(key);
    view.changed();
  };
  if (opened.has(key)) return box("pair open", [box("", `▾ ${name}`), box("", format.outline(value))], toggle);
  return box("pair", [box("", `▸ ${name}`), box("", `${line.slice(0, longValue)}…`)], toggle);
}

function showConditions(state, view) {
  const nodeOf = (reading) => state.tree.nodes[reading.node];
  const readings = narrow([...state.conditions.values()], view.query, (r) => `${nodeOf(r).label} ${r.topic}`);
  if (readings.length > 3) readings.sort((a, b) => (a.answer === "true") - (b.answer === "true"));
  showList("conditions", "No topic conditions.", readings, (reading) => {
    const node = nodeOf(reading);
    const badge = reportPill(answerTones.get(reading.answer) ?? "UNKNOWN", reading.answer, view);
    const matters = (test) => test.name !== "valid_if" || reading.answer === "unknown";
    const tests = testsOf(node, state).filter(matters).map((test) => testRow(test.name, test.filled));
    return box("item", [head(node.label, badge), ...tests, ...readingRows(reading, view)], () => view.goTo(node));
  });
}

function showGoals(state, view) {
  showList("goals", "No live goals.", state.goals, (goal) => {
    const node = state.tree.nodes[goal.node];
    const badge = reportPill(goalTone(goal), goal.state, view);
    return box("item", [head(node?.label ?? goal.server, badge), ...goalRows(goal, state, view)], node && (() => view.goTo(node)));
  });
}

// The root's entries come first, then those of the subtree that the selected or running node is in.
function showBlackboard(state, view) {
  const node = view.selected ?? state.focus();
  const near = (node?.kind === "SubTree" ? node.children[0] : node)?.scope;
  const rank = ({ scope = 0 }) => (scope && scope === near ? 0.5 : scope);
  const nameOf = ({ scope = 0, key }) => (scope ? `${state.tree.scopes[scope].path}/${key}` : key);
  const entries = narrow([...state.blackboard.values()].filter((entry) => entry.value !== null), view.query, nameOf);
  entries.sort((a, b) => rank(a) - rank(b) || (a.key < b.key ? -1 : 1));
  showList("blackboard", "No entries.", entries, (entry) => valueRow(nameOf(entry), entry.value, view));
}

// Returns the items of a long list that the search finds, if it finds any.
function narrow(items, query, textOf) {
  if (!query || items.length <= maxRows) return items;
  const found = items.filter((item) => textOf(item).toLowerCase().includes(query.toLowerCase()));
  return found.length ? found : items;
}

function showList(id, whenEmpty, items, describe) {
  const element = byId(id);
  if (!element.parentElement.open) return;
  fill(element, [
    ...items.slice(0, maxRows).map(describe),
    items.length > maxRows && box("empty", `${format.count(items.length - maxRows)} more. Search to find them.`),
    items.length === 0 && box("empty", whenEmpty),
  ]);
}

// Its ports come first, so that a small screen shows them.
function showNode(state, view) {
  const node = view.selected;
  byId("node-panel").classList.toggle("unused", !node);
  if (!node) return fill(byId("node"), [box("empty", "Click a node to see its ports and source.")]);
  const { tone, current } = state.look(node);
  const badge = tone ? reportPill(tone, tone.toLowerCase() + (current ? "" : " earlier"), view) : pill("", "not ticked");
  const place = node.memory ? placeOf(node, state) : null;
  const reading = state.conditions.get(node.id);
  const path = state.tree.scopes[node.scope].path;
  fill(byId("node"), [box("item", [
    head(node.label, badge),
    ...node.ports.flatMap((port) => {
      const value = portValue(node, port, state);
      return [pair(port.name, port.text), value !== undefined && valueRow("=", value, view, `port ${port.name}`)];
    }),
    ...testsOf(node, state).map((test) => testRow(test.name, test.filled === test.text ? test.text : `${test.text}\n→ ${test.filled}`)),
    place !== null && pair("memory", `${placeText(node, place)}: ${node.children[place]?.label}`),
    pair(node.kind.toLowerCase(), node.tag),
    path && pair("in subtree", path),
    node.source && pair("source", node.source.split("/").slice(-2).join("/")),
    ...(reading ? readingRows(reading, view) : []),
    ...state.goals.filter((goal) => goal.node === node.id).flatMap((goal) => goalRows(goal, state, view)),
  ])]);
}

function testRow(name, text) {
  return box("code", name === "succeed_if" || name === "code" ? text : `${name}: ${text}`);
}

function readingRows({ node, topic, age, max_age: limit, reason, fields }, view) {
  const heard = age < 0 ? "no message" : `${view.present ? "" : "was "}${format.seconds(age)} old`;
  return [
    pair(topic, limit && age >= 0 ? `${heard} (max ${format.seconds(limit)})` : heard),
    reason && box("note", reason),
    ...(fields ?? []).map((field) => valueRow(field.name, field.value, view, `${node} ${field.name}`)),
  ];
}

function goalRows({ server, since, feedback }, state, view) {
  const fields = feedback && typeof feedback === "object" ? Object.entries(feedback) : [];
  return [
    pair(server, `for ${format.seconds(Math.max(state.time - since, 0) / 1e6)}`),
    ...fields.map(([name, value]) => feedbackRow(name, value, view)),
  ];
}

// Shows a ROS duration as one, and a pose by its position.
function feedbackRow(name, value, view) {
  if (typeof value?.sec === "number" && typeof value.nanosec === "number" && value.sec >= 0 && value.sec < 1e6) {
    return pair(name, format.seconds(value.sec + value.nanosec / 1e9));
  }
  const position = value?.pose?.position;
  return position ? pair(`${name} position`, format.value(Object.values(position))) : valueRow(name, value, view, `feedback ${name}`);
}

function showTiming(timing) {
  const micro = (n) => format.seconds(n / 1e6);
  fill(byId("timing"), !timing ? [box("empty", "No ticks yet.")] : [
    pair("mean", micro(timing.mean)),
    pair("longest", micro(timing.max)),
    pair("started late by up to", micro(timing.late)),
    pair("missed deadlines", format.count(timing.missed ?? 0)),
  ]);
}
