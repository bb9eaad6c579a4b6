// The text around the tree: the cause, the selected node, conditions, goals, blackboard and timing.

import { box, byId, fill } from "./dom.js";
import { placeOf, placeText } from "./draw.js";
import * as format from "./format.js";

const maxRows = 100; // in one panel; searching narrows a longer list
const answerTones = { true: "SUCCESS", false: "FAILURE" };

const pair = (name, text) => box("pair", [box("", name), box("", text)]);
const pill = (tone, text) => box(`pill ${tone}`, `${format.signs[tone] ?? ""} ${text}`.trim());
const head = (title, badge) => box("head", [box("", title), badge]);

// view.selected is the selected node, view.query the search text, and view.goTo selects a node.
export function showPanels(state, view) {
  showHeader(state);
  showCause(state);
  showNode(state, view.selected);
  const wanted = (...texts) => texts.some((text) => text.toLowerCase().includes(view.query.toLowerCase()));
  const goTo = (node) => node && (() => view.goTo(node));

  const readings = narrow([...state.conditions.values()], (r) => wanted(state.tree.nodes[r.node].label, r.topic));
  if (readings.length > 8) readings.sort((a, b) => (a.answer === "true") - (b.answer === "true"));
  showList("conditions", "No topic conditions.", readings, (reading) => {
    const node = state.tree.nodes[reading.node];
    const badge = Object.hasOwn(answerTones, reading.answer) ? pill(answerTones[reading.answer], reading.answer) : box("pill HALTED", "? unknown");
    return box("item", [head(node.label, badge), ...readingRows(reading)], goTo(node));
  });
  showList("goals", "No live goals.", state.goals, (goal) => {
    const node = state.tree.nodes[goal.node];
    const badge = pill(/stop|cancel/.test(goal.state) ? "HALTED" : "RUNNING", goal.state);
    return box("item", [head(node?.label ?? goal.server, badge), ...goalRows(goal, state)], goTo(node));
  });
  const nameOf = (entry) => [state.tree.scopes[entry.scope ?? 0].path, entry.key].filter(Boolean).join("/");
  const entries = narrow([...state.blackboard.values()].filter((entry) => entry.value !== null), (e) => wanted(nameOf(e)));
  entries.sort((a, b) => (a.scope ?? 0) - (b.scope ?? 0) || (a.key < b.key ? -1 : 1));
  showList("blackboard", "No entries.", entries, (entry) => pair(nameOf(entry), format.value(entry.value)));
  showTiming(state.timing);
}

function narrow(items, test) {
  return items.length > maxRows ? items.filter(test) : items;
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
  byId("node-panel").hidden = !node;
  if (!node) return;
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
    node.source && pair("source", node.source),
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
    pair("latest start", `+${micro(timing.late)}`),
    pair("missed deadlines", format.count(timing.missed ?? 0)),
  ]);
}
