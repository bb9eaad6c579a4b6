// A strip that shows every node of a large tree at once: depth downward, leaves left to right.

import { clearCanvas } from "./dom.js";
import { colours } from "./theme.js";

const smallTree = 60; // nodes; no overview is needed up to here
const maxRows = 8; // deeper nodes share the last row

export class Overview {
  #tree = null;
  #starts = []; // leaves before each node
  #rows = 1;

  constructor(canvas, goTo) {
    this.canvas = canvas;
    canvas.onclick = (event) => {
      const leaf = (event.offsetX / canvas.clientWidth) * this.#tree.nodes[0].leaves;
      const row = Math.floor((event.offsetY / canvas.clientHeight) * this.#rows);
      const depth = row < this.#rows - 1 ? row : Infinity;
      goTo(this.#tree.nodes.findLast((node) => node.depth <= depth && this.#starts[node.id] <= leaf));
    };
  }

  draw(state, marks) {
    const { nodes } = state.tree;
    this.canvas.hidden = nodes.length <= smallTree;
    if (this.canvas.hidden) return;
    if (state.tree !== this.#tree) this.#measure(state.tree);
    const { context: c, width, height } = clearCanvas(this.canvas);
    const [perLeaf, perRow] = [width / nodes[0].leaves, height / this.#rows];
    const block = (node, colour, least) => {
      const row = Math.min(node.depth, this.#rows - 1);
      const span = node.leaves * perLeaf;
      c.fillStyle = colour;
      c.fillRect(this.#starts[node.id] * perLeaf, row * perRow, Math.max(span > 3 ? span - 1 : span, least), perRow - 1);
    };
    c.globalAlpha = 0.4;
    const current = [];
    for (const node of nodes) {
      const look = state.look(node);
      if (look.current) current.push(node);
      else block(node, colours[look.tone] ?? colours.edge, 0);
    }
    c.globalAlpha = 1;
    for (const node of current) block(node, colours[state.look(node).tone] ?? colours.edge, node.children.length ? 0 : 2);
    for (const node of marks.found) block(node, colours.mark, 2);
    if (marks.selected) block(marks.selected, colours.mark, 3);
  }

  #measure(tree) {
    this.#tree = tree;
    let leaves = 0;
    this.#starts = tree.nodes.map((node) => (node.children.length ? leaves : leaves++));
    this.#rows = Math.min(tree.nodes.reduce((deepest, node) => Math.max(deepest, node.depth), 0) + 1, maxRows);
  }
}
