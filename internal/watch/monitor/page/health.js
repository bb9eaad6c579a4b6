// What a state means to an operator: one word for it, and the lines of the banner.
// The executor says "running" whenever it ticks, which it also does while an e-stop holds the robot.

import { testsOf } from "./expression.js";
import * as format from "./format.js";
import { goalTone } from "./state.js";
import { isWithin } from "./tree.js";

const recentHalt = 10e6; // microseconds for which a halt that is over is still mentioned
const maxNamed = 3; // conditions in the banner
const longestValue = 60; // characters

// Returns { word, tone, lines }. Each line is { tone, text }, and the first is the most important.
export function assess(state) {
  const { run } = state;
  const underWay = run.state === "running" && !run.result;
  const verdict = underWay ? assessRun(state) : assessStandstill(state);
  const lostGoals = state.goals.filter((goal) => goalTone(goal) === "FAILURE").map((goal) => {
    const leaf = state.tree.nodes[goal.node]?.label ?? "an earlier tree";
    return line("FAILURE", `The goal of ${leaf} on ${goal.server}: ${goal.state}`);
  });
  const lines = (underWay ? [...lostGoals, ...verdict.lines] : [...verdict.lines, ...lostGoals]).filter(Boolean);
  return lostGoals.length && underWay ? { word: "goal in doubt", tone: "FAILURE", lines } : { ...verdict, lines };
}

function line(tone, text) {
  return { tone, text: `${format.signs[tone]} ${text}` };
}

function waitingLine({ waiting }) {
  return waiting && line("PAUSED", `Waiting: ${waiting}`);
}

function assessStandstill({ run }) {
  const failed = run.result === "FAILURE";
  const paused = (run.pause || run.state === "paused") && line("PAUSED", `The run is ${run.pause ?? "paused"}; it waits for a call of ~/resume`);
  const lines = [
    paused,
    run.cause && line(format.resultTone(run.result), run.cause),
    run.halt && line("HALTED", run.halt),
    waitingLine(run),
  ];
  // Under on_finish, a run that ends in its first tick is tried again with every tick.
  if (run.state === "running") return failed ? { word: "blocked", tone: "FAILURE", lines } : { word: "restarting", tone: "", lines };
  if (run.state === "idle") return { word: "idle", tone: failed ? "FAILURE" : "", lines };
  return { word: run.state ?? "", tone: "HALTED", lines };
}

function assessRun(state) {
  const { run } = state;
  const leaves = state.currentLeaves();
  const guards = state.pauses().map((pauser) => pauser.children[0]);
  const inGuard = (leaf) => guards.some((guard) => isWithin(leaf, guard));
  const working = leaves.some((leaf) => state.look(leaf).tone === "RUNNING" && leaf.tag !== "Sleep");
  const conditions = new Set([...leaves, ...(guards.length ? state.tree.leaves.filter(inGuard) : [])]);
  const objecting = [...conditions].filter((leaf) => leaf.kind === "Condition" && objects(leaf, state));
  const holding = objecting.filter((leaf) => (guards.length ? inGuard(leaf) : !working));
  const unknown = objecting.filter((leaf) => state.look(leaf).tone === "UNKNOWN");
  const interrupter = stillHalts(state);
  // Beside a running action, a condition that fails in every tick is why that action runs.
  const steering = objecting.filter((leaf) => state.conditions.has(leaf.id) && state.nodes[leaf.id]?.phase === "reset" && leaf !== interrupter);
  const named = [...new Set([...holding, ...unknown, ...steering])].filter((leaf) => !run.waiting?.includes(leaf.label));

  const halt = `${run.halt} (at ${format.timeOfDay(run.halt_time)})`;
  const lines = [
    interrupter && line("HALTED", halt),
    waitingLine(run),
    guards.length > 0 && holding.length === 0 && !run.waiting && line("PAUSED", `Waiting for ${guards[0].label} to succeed`),
    ...named.slice(0, maxNamed).map((leaf) => conditionLine(leaf, state, holding.includes(leaf))),
    named.length > maxNamed && { tone: "SKIPPED", text: `and ${named.length - maxNamed} more conditions` },
  ];
  if (holding.length || guards.length || run.waiting) return { word: "held", tone: "HALTED", lines };
  if (interrupter) return { word: "interrupted", tone: "HALTED", lines };
  if (run.halt && state.time - run.halt_time < recentHalt) lines.push({ tone: "SKIPPED", text: `Earlier: ${halt}` });
  return { word: "running", tone: unknown.length ? "UNKNOWN" : "RUNNING", lines };
}

// Reports whether a condition is unknown, or has the answer that fails the branch that it is in.
function objects(leaf, state) {
  const { tone } = state.look(leaf);
  const inverted = state.tree.ancestors(leaf).filter((node) => node.tag === "Inverter").length % 2 === 1;
  return tone === "UNKNOWN" || tone === (inverted ? "SUCCESS" : "FAILURE");
}

// Returns the node that caused the latest halt, if it is still ticked and still stands in the way.
function stillHalts(state) {
  const by = state.run.halt_time ? state.tree.nodes[state.run.halt_by ?? 0] : null;
  const { status, phase } = state.nodes[by?.id] ?? {};
  if (!status || phase === "past" || state.nodes[state.run.halt_node ?? 0]?.status === "RUNNING") return null;
  const stands = status === "RUNNING" ? by.children.length === 0 : phase === "reset" && objects(by, state);
  return stands ? by : null;
}

function conditionLine(leaf, state, holds) {
  const { tone } = state.look(leaf);
  const reading = state.conditions.get(leaf.id);
  const subject = holds ? `Waiting for ${leaf.label}, which is` : `${leaf.label} is`;
  if (tone === "UNKNOWN") return line(tone, [`${subject} unknown`, reading?.reason].filter(Boolean).join(": "));
  const values = reading
    ? [...(reading.fields ?? []), ...(reading.ports ?? [])].map(({ name, value }) => `${name} ${format.value(value).slice(0, longestValue)}`)
    : testsOf(leaf, state).map((test) => test.filled);
  const text = `${subject} ${tone === "SUCCESS"}${values.length ? ` (${values.join(", ")})` : ""}`;
  return holds ? line("PAUSED", text) : { tone: "SKIPPED", text };
}
