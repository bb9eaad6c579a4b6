// What a state means to an operator: one word for it, and the lines of the banner.
// The executor says "running" whenever it ticks, which it also does while an e-stop holds the robot.

import { testsOf } from "./expression.js";
import * as format from "./format.js";
import { goalTone } from "./state.js";

const recentHalt = 10e6; // microseconds for which a halt that is over is still mentioned
const maxNamed = 3; // conditions in the banner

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
  const paused = run.state === "paused" && !run.waiting && line("PAUSED", "Paused, and waiting for a call of ~/resume");
  const lines = [
    run.cause && line(format.resultTone(run.result), run.cause),
    paused || waitingLine(run),
    run.halt && line("HALTED", run.halt),
  ];
  // Under on_finish, a run that ends in its first tick is tried again with every tick.
  if (run.state === "running") return failed ? { word: "blocked", tone: "FAILURE", lines } : { word: "restarting", tone: "", lines };
  if (run.state === "idle") return { word: "idle", tone: failed ? "FAILURE" : "", lines };
  return { word: run.state ?? "", tone: "HALTED", lines };
}

function assessRun(state) {
  const { run } = state;
  const leaves = state.currentLeaves();
  const conditions = leaves.filter((leaf) => leaf.kind === "Condition");
  const unknown = conditions.filter((leaf) => state.look(leaf).tone === "UNKNOWN");
  const working = leaves.some((leaf) => state.nodes[leaf.id].status === "RUNNING" && leaf.tag !== "Sleep");
  const holding = working ? [] : conditions.filter((leaf) => objects(leaf, state));
  const named = [...new Set([...holding, ...unknown])];
  const standing = run.halt && stillHalts(state);
  const lines = [
    standing && line("HALTED", `${run.halt} (at ${format.timeOfDay(run.halt_time)})`),
    waitingLine(run),
    ...named.slice(0, maxNamed).map((leaf) => conditionLine(leaf, state, holding.includes(leaf))),
    named.length > maxNamed && { tone: "HALTED", text: `and ${named.length - maxNamed} more conditions` },
  ];
  if (holding.length || run.waiting) return { word: "held", tone: "HALTED", lines };
  if (standing) return { word: "interrupted", tone: "HALTED", lines };
  if (run.halt && state.time - run.halt_time < recentHalt) {
    lines.push({ tone: "SKIPPED", text: `Earlier, at ${format.timeOfDay(run.halt_time)}: ${run.halt}` });
  }
  return { word: "running", tone: unknown.length ? "UNKNOWN" : "RUNNING", lines };
}

// Reports whether a condition is unknown, or has the answer that fails the branch that it is in.
function objects(leaf, state) {
  const { tone } = state.look(leaf);
  const inverted = state.tree.ancestors(leaf).filter((node) => node.tag === "Inverter").length % 2 === 1;
  return tone === "UNKNOWN" || tone === (inverted ? "SUCCESS" : "FAILURE");
}

// Reports whether the node that caused the latest halt is still ticked, and still stands in the way.
function stillHalts(state) {
  const by = state.run.halt_time && state.tree.nodes[state.run.halt_by ?? 0];
  const { status, phase } = (by && state.nodes[by.id]) || {};
  if (!status || phase === "past" || state.nodes[state.run.halt_node ?? 0]?.status === "RUNNING") return false;
  return status === "RUNNING" ? by.children.length === 0 : objects(by, state);
}

function conditionLine(leaf, state, holds) {
  const { tone } = state.look(leaf);
  const subject = holds ? `Waiting for ${leaf.label}, which is` : `${leaf.label} is`;
  if (tone === "UNKNOWN") return line(tone, [`${subject} unknown`, state.conditions.get(leaf.id)?.reason].filter(Boolean).join(": "));
  const tests = testsOf(leaf, state).filter((test) => test.name !== "valid_if").map((test) => test.filled);
  return line("PAUSED", [`${subject} ${tone === "SUCCESS"}`, tests.join("; ")].filter(Boolean).join(": "));
}
