// The sum of the frames up to one moment, as journal.State is in Go.

import { isWithin } from "./tree.js";

const healthyGoalStates = new Set(["queued", "sent", "accepted", "executing"]);

// Returns the status whose colour and sign stand for a goal. A state that is not known to be good is not.
export function goalTone({ state }) {
  if (healthyGoalStates.has(state)) return "RUNNING";
  if (state === "succeeded") return "SUCCESS";
  return state === "canceling" || state === "canceled" ? "HALTED" : "FAILURE";
}

export class State {
  constructor(from) {
    Object.assign(this, from);
    this.nodes = from?.nodes.slice() ?? [];
    this.places = new Map(from?.places);
    this.blackboard = new Map(from?.blackboard);
    this.conditions = new Map(from?.conditions);
  }

  apply(frame) {
    if (frame.tree) {
      Object.assign(this, new State(), {
        tree: frame.tree, dropped: frame.dropped ?? 0, run: {}, goals: [], timing: null,
      });
      this.nodes = new Array(frame.tree.nodes.length).fill(null);
    }
    this.time = frame.time;
    this.tick = frame.tick;
    this.run = frame.run ?? this.run;
    this.goals = frame.goals ?? this.goals;
    this.timing = frame.timing ?? this.timing;
    for (const transition of frame.transitions ?? []) this.nodes[transition.node] = transition;
    for (const place of frame.places ?? []) this.places.set(place.node, place.child);
    for (const reading of frame.conditions ?? []) this.conditions.set(reading.node, reading);
    for (const entry of frame.blackboard ?? []) this.blackboard.set(`${entry.scope ?? 0}/${entry.key}`, entry);
  }

  // Returns the `tone` to show a node in, if any, and whether that is `current` or an earlier result.
  // It is the node's last status, unless that would look better than things are.
  look(node) {
    const { status, phase } = this.nodes[node.id] ?? {};
    const current = Boolean(status) && phase !== "past";
    const answer = this.conditions.get(node.id)?.answer;
    if (answer === "unknown") return { tone: "UNKNOWN", current: true };
    if (status === "ABORTED") return { tone: node.kind === "Condition" ? "UNKNOWN" : "FAILURE", current };
    if (status === "SUCCESS" && answer === "false") return { tone: status, current: false };
    if (status !== "RUNNING") return { tone: status, current };
    const paused = (this.run.state ?? "running") !== "running" || this.pauses().some((pauser) => isWithin(node, pauser.children[1]));
    if (paused) return { tone: "PAUSED", current };
    const lost = this.goals.some((goal) => goal.node === node.id && goalTone(goal) === "FAILURE");
    return { tone: lost ? "UNKNOWN" : status, current };
  }

  // Returns the running PauseUnless nodes whose guards do not hold.
  pauses() {
    return this.tree.pausers.filter((pauser) => {
      const guard = this.nodes[pauser.children[0].id];
      return this.nodes[pauser.id]?.status === "RUNNING" && (guard?.status !== "SUCCESS" || guard.phase === "past");
    });
  }

  // Returns the leaves that have a status from the latest tick, or still hold one.
  currentLeaves() {
    return this.tree.leaves.filter((leaf) => this.nodes[leaf.id] && this.nodes[leaf.id].phase !== "past");
  }

  // Returns the leaf that most deserves a look: one that runs, or else the last that ended the tick.
  focus() {
    const leaves = this.currentLeaves();
    const first = (status) => leaves.find((leaf) => this.nodes[leaf.id].status === status);
    return first("RUNNING") ?? first("HALTED") ?? leaves.at(-1) ?? null;
  }

  // Returns the value that a key has for the nodes of a scope, following a subtree's remapping outward.
  entry(scope, key) {
    if (key.startsWith("@")) return this.entry(0, key.slice(1));
    const own = this.blackboard.get(`${scope}/${key}`)?.value ?? undefined;
    const subtree = this.tree.scopes[scope].node;
    if (own !== undefined || !subtree) return own;
    const port = (name) => subtree.ports.find((p) => p.name === name)?.text;
    const outer = port(key)?.match(/^\{(.+)\}$/)?.[1];
    if (outer) return this.entry(subtree.scope, outer === "=" ? key : outer);
    return /^(true|1)$/i.test(port("_autoremap")) && !key.startsWith("_") ? this.entry(subtree.scope, key) : undefined;
  }
}
