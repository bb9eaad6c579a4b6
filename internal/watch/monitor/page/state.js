// The sum of the frames up to one moment, as journal.State is in Go.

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

  // Returns the leaf that most deserves a look: one that runs, or else the last that ended the tick.
  focus() {
    let found = null;
    for (const transition of this.nodes) {
      const node = transition && transition.phase !== "past" && this.tree.nodes[transition.node];
      if (!node || node.children.length) continue;
      if (transition.status === "RUNNING") return node;
      if (!found || this.nodes[found.id].status !== "HALTED") found = node;
    }
    return found;
  }
}
