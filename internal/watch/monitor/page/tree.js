// A key frame's tree, with what the page derives from it.

export class Tree {
  constructor(data) {
    this.file = data.file ?? "";
    this.scopes = data.scopes; // each but the first gains its SubTree `node`
    this.nodes = data.nodes.map((node, id) => ({
      ...node, id, scope: node.scope ?? 0, ports: node.ports ?? [], label: node.name || node.tag, children: [], size: 1, leaves: 0,
    }));
    for (const node of this.nodes) {
      const parent = this.nodes[node.parent];
      node.depth = parent ? parent.depth + 1 : 0;
      node.index = parent ? parent.children.push(node) - 1 : 0;
    }
    for (const node of this.nodes.toReversed()) {
      node.leaves ||= 1;
      const inner = node.kind === "SubTree" ? node.children[0]?.scope : undefined;
      if (inner !== undefined) node.tag = this.scopes[inner].id;
      if (inner > node.scope) this.scopes[inner].node = node;
      if (node.kind === "SubTree") node.label = node.name || node.tag;
      const parent = this.nodes[node.parent];
      if (!parent) continue;
      parent.size += node.size;
      parent.leaves += node.leaves;
    }
    this.leaves = this.nodes.filter((node) => node.children.length === 0);
    this.pausers = this.nodes.filter((node) => node.tag === "PauseUnless" && node.children.length > 1);
  }

  get title() {
    return this.file.split("/").pop() || this.scopes[0].id || "tree";
  }

  // Returns node's parent, grandparent and so on.
  ancestors(node) {
    const list = [];
    while ((node = this.nodes[node.parent])) list.push(node);
    return list;
  }

  search(text) {
    const has = (s) => s.toLowerCase().includes(text.toLowerCase());
    return this.nodes.filter((n) => has(n.label) || has(n.tag) || n.ports.some((p) => has(`${p.name}=${p.text}`)));
  }
}

// Reports whether a node is another, or under it.
export function isWithin(node, outer) {
  return node.id >= outer.id && node.id < outer.id + outer.size;
}
