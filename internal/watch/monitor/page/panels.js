// The text around the tree: the cause, the selected node, conditions, goals, blackboard and timing.

import { box, byId, fill } from "./dom.js";
import { placeOf, placeText } from "./draw.js";
import * as format from "./format.js";

const maxRows = 50; // in one panel; searching narrows a longer list
const answerTones = new Map([["true", "SUCCESS"], ["false", "FAILURE"]]);

const pair = (name, text) => box("pair", [box("", name), box("", text)]);
const pill = (tone, text) => box(`pill ${tone}`, `${format.signs[tone] ?? ""} ${text}`.trim());
const head = (title, badge) => box("head", [box("", title), badge]);

// view.selected is the selected node, view.query the search text, and view.goTo selects a node.
export function showPanels(state, view) {
  showHeader(state);
  showCause(state);
  showNode(state, view.selected);
  showConditions(state, view);
  showGoals(state, view);
  showTiming(state.timing);
  showBlackboard(state, view);
}

function showConditions(state, view) {
  const nodeOf = (reading) => state.tree.nodes[reading.node];
  const readings = narrow([...state.conditions.values()], view.query, (r) => `${nodeOf(r).label} ${r.topic}`);
  if (readings.length > 8) readings.sort((a, b) => (a.answer === "true") - (b.answer === "true"));
  showList("conditions", "No topic conditions.", readings, (reading) => {
    const badge = pill(answerTones.get(reading.answer) ?? "HALTED", reading.answer);
    return box("item", [head(nodeOf(reading).label, badge), ...readingRows(reading)], () => view.goTo(nodeOf(reading)));
  });
}

function showGoals(state, view) {
  showList("goals", "No live goals.", state.goals, (goal) => {
    const node = state.tree.nodes[goal.node];
    const badge = pill(goal.state.startsWith("cancel") ? "HALTED" : "RUNNING", goal.state);
    return box("item", [head(node?.label ?? goal.server, badge), ...goalRows(goal, state)], node && (() => view.goTo(node)));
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
  showList("blackboard", "No entries.", entries, (entry) => pair(nameOf(entry), format.value(entry.value)));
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

function showHeader({ tree, run, tick, dropped }) {
  fill(byId("title"), tree.title);
  document.title = `${tree.title} · btexec`;
  const tone = run.state === "running" ? "RUNNING" : "";
  Object.assign(byId("state"), { hidden: !run.state, className: `pill ${tone}` });
  fill(byId("state"), run.state ?? "");
  const counters = [`${format.count(tree.nodes.length)} nodes`, run.number && `run ${run.number}`, tick && `tick ${format.count(tick)}`];
  fill(byId("counters"), counters.filter(Boolean).join(" · "));
  byId("drops").hidden = !dropped;
  fill(byId("drops"), `${format.count(dropped)} frames dropped`);
}

function showCause({ run }) {
  const tone = format.resultTone(run.result);
  const lines = [
    run.cause && `${format.signs[tone]} ${run.cause}`,
    run.halt && (run.cause || run.state !== "running") && `${format.signs.HALTED} ${run.halt}`,
    run.waiting && `Waiting: ${run.waiting}`,
  ].filter(Boolean);
  Object.assign(byId("cause"), { hidden: lines.length === 0, className: tone });
  fill(byId("cause"), lines.map((line) => box("", line)));
}

function showNode(state, node) {
  byId("node-panel").classList.toggle("unused", !node);
  if (!node) return fill(byId("node"), [box("empty", "Click a node to see its ports and source.")]);
  const { status, phase } = state.nodes[node.id] ?? {};
  const badge = status ? pill(status, status.toLowerCase() + (phase === "past" ? " earlier" : "")) : pill("", "not ticked");
  const place = node.memory ? placeOf(node, state) : null;
  const reading = state.conditions.get(node.id);
  const path = state.tree.scopes[node.scope ?? 0].path;
  fill(byId("node"), [box("item", [
    head(node.label, badge),
    pair(node.kind.toLowerCase(), node.tag),
    place !== null && pair("memory", `${placeText(node, place)}: ${node.children[place]?.label}`),
    path && pair("in subtree", path),
    node.source && pair("source", node.source.split("/").slice(-2).join("/")),
    ...node.ports.map((port) => pair(port.name, port.text)),
    ...(reading ? readingRows(reading) : []),
    ...state.goals.filter((goal) => goal.node === node.id).flatMap((goal) => goalRows(goal, state)),
  ])]);
}

function readingRows({ topic, age, max_age: limit, reason, fields }) {
  const heard = age < 0 ? "no message" : `${format.seconds(age)} old`;
  return [
    pair(topic, limit && age >= 0 ? `${heard} (max ${format.seconds(limit)})` : heard),
    reason && box("note", reason),
    ...(fields ?? []).map((field) => pair(field.name, format.value(field.value))),
  ];
}

function goalRows({ server, since, feedback }, state) {
  const fields = feedback && typeof feedback === "object" ? Object.entries(feedback) : [];
  return [
    pair(server, `for ${format.seconds(Math.max(state.time - since, 0) / 1e6)}`),
    ...fields.flatMap(([name, value]) => feedbackRows(name, value)),
  ];
}

// Shows a ROS duration as one, and a pose by its position.
function feedbackRows(name, value) {
  if (typeof value?.sec === "number" && typeof value.nanosec === "number" && value.sec >= 0 && value.sec < 1e6) {
    return [pair(name, format.seconds(value.sec + value.nanosec / 1e9))];
  }
  const position = value?.pose?.position;
  return [position ? pair(`${name} position`, format.value(Object.values(position))) : pair(name, format.value(value))];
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
