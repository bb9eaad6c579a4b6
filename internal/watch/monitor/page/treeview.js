// The tree on the screen: what is collapsed, selected and found, and where the camera looks.

import { Camera } from "./camera.js";
import { cardText, drawTree, handleOf } from "./draw.js";
import { cardHeight, layOut } from "./layout.js";

const openAtFirst = 60; // nodes; a larger tree starts collapsed
const readable = 0.75; // the scale to go to a node at
const legible = 0.55; // a tree that fits at this scale is shown whole

export class TreeView {
  tree = null;
  selected = null;
  found = new Set();
  following = true;
  #folded = new Set();
  #opened = new Set(); // collapsed nodes that are open for now, to show the followed one
  #followed = null;
  #direction = "down";
  #layout = null;
  #placed = false; // the camera has been aimed at this tree, at this size

  constructor(canvas, changed) {
    this.canvas = canvas;
    this.changed = changed;
    this.camera = new Camera(canvas, {
      moved: () => this.follow(false),
      clicked: (point, clicks) => this.#click(point, clicks),
    });
    canvas.addEventListener("keydown", (event) => this.#key(event));
    new ResizeObserver(() => {
      if (this.following) this.#placed = false;
      else if (this.selected) this.#reveal(this.selected);
      changed();
    }).observe(canvas);
  }

  get layout() {
    const isFolded = (node) => this.#folded.has(node) && !this.#opened.has(node);
    return (this.#layout ??= layOut(this.tree, isFolded, (node) => cardText(node).width, this.#direction));
  }

  draw(state) {
    if (state.tree !== this.tree) this.#setTree(state.tree);
    if (this.following) this.#keepInView(state.focus() ?? this.#followed ?? this.tree.nodes[0]);
    drawTree(this.canvas, this.camera, this.layout, state, this);
  }

  #setTree(tree) {
    Object.assign(this, { tree, selected: null, found: new Set(), following: true });
    this.#followed = null;
    this.#direction = "down";
    this.#refold(tree.nodes.length > openAtFirst ? this.#largeParts() : []);
    if (tree.nodes.length > openAtFirst || this.camera.scaleToFit(this.layout) < readable) this.turn();
  }

  // Returns the nodes to collapse so that the top of the tree fits on a screen or two.
  #largeParts() {
    const perDepth = [];
    for (const node of this.tree.nodes) perDepth[node.depth] = (perDepth[node.depth] ?? 0) + 1;
    let shown = 0;
    const over = perDepth.findIndex((nodes) => (shown += nodes) > openAtFirst / 2);
    const depth = over < 0 ? Infinity : Math.max(over - 1, 1);
    return this.tree.nodes.filter((node) => node.depth > 0 && (node.kind === "SubTree" || (node.depth >= depth && this.#branches(node))));
  }

  #branches(node) {
    return node.children.length > 1 && this.tree.nodes[node.parent].children.length > 1;
  }

  #keepInView(node) {
    if (node !== this.#followed) {
      const opened = new Set(this.tree.ancestors(node).filter((ancestor) => this.#folded.has(ancestor)));
      if (opened.size !== this.#opened.size || [...opened].some((n) => !this.#opened.has(n))) this.#relayOut();
      [this.#followed, this.#opened] = [node, opened];
    }
    const card = this.#cardShowing(node);
    if (this.#placed && this.camera.sees(card.x, card.y, card.width, cardHeight)) return;
    const whole = this.camera.scaleToFit(this.layout);
    this.#lookAt(card, whole >= legible ? whole : readable);
  }

  #cardShowing(node) {
    while (!this.layout.byId.has(node.id)) node = this.tree.nodes[node.parent];
    return this.layout.byId.get(node.id);
  }

  #lookAt(card, scale) {
    this.camera.look({ x: card.x + card.width / 2, y: card.y + cardHeight / 2 }, scale, this.layout);
    this.#placed = true;
  }

  #relayOut() {
    this.#layout = null;
    this.#placed = false;
  }

  #refold(nodes) {
    this.#folded = new Set(nodes);
    this.#opened = new Set();
    this.#followed = null;
    this.#relayOut();
  }

  follow(on) {
    this.following = on;
    if (on) [this.#followed, this.#placed] = [null, false];
    this.changed();
  }

  // Selects a node, opening what hides it and moving to it if need be.
  goTo(node) {
    const hidden = !this.layout.byId.has(node.id);
    for (const ancestor of this.tree.ancestors(node)) this.#folded.delete(ancestor);
    if (hidden) this.#relayOut();
    const card = this.#cardShowing(node);
    if (hidden || this.camera.scale < legible || !this.camera.sees(card.x, card.y, card.width, cardHeight)) {
      this.#lookAt(card, Math.max(this.camera.scale, readable));
      this.following = false;
    }
    this.selected = node;
    this.changed();
  }

  // Keeps a node in sight when the room for the tree shrinks.
  #reveal(node) {
    const card = this.#cardShowing(node);
    if (!this.camera.sees(card.x, card.y, card.width, cardHeight)) this.#lookAt(card, this.camera.scale);
  }

  expandAll() {
    this.#refold([]);
    this.#reframe();
  }

  collapse() {
    this.#refold(this.#largeParts());
    this.#reframe();
  }

  turn() {
    this.#direction = this.#direction === "down" ? "right" : "down";
    this.#relayOut();
    this.#reframe();
  }

  #reframe() {
    const scale = Math.max(this.camera.scaleToFit(this.layout), this.camera.scale);
    if (!this.following) this.#lookAt(this.#cardShowing(this.selected ?? this.tree.nodes[0]), scale);
    this.changed();
  }

  fit() {
    this.#lookAt(this.layout.cards[0], this.camera.scaleToFit(this.layout));
    this.changed();
  }

  zoom(factor) {
    this.camera.zoom(factor);
    this.follow(false);
  }

  // Collapses or opens a node, which stays where it is on the screen.
  #toggle(node) {
    const before = this.#cardShowing(node);
    if (before.folded) this.#folded.delete(node);
    else this.#folded.add(node);
    this.#opened.delete(node);
    this.#relayOut();
    const after = this.#cardShowing(node);
    this.camera.x += (before.x - after.x) * this.camera.scale;
    this.camera.y += (before.y - after.y) * this.camera.scale;
    this.follow(false);
  }

  #click({ x, y }, clicks) {
    if (!this.tree) return;
    const { cards, down } = this.layout;
    const onHandle = cards.find((card) => {
      const handle = handleOf(card, down);
      return card.node.children.length && Math.abs(x - handle.x) < (card.folded ? 22 : 10) && Math.abs(y - handle.y) < 10;
    });
    const card = cards.find((c) => x >= c.x && x <= c.x + c.width && y >= c.y && y <= c.y + cardHeight);
    if (onHandle) this.#toggle(onHandle.node);
    else if (card?.node.children.length && clicks === 2) this.#toggle(card.node);
    else this.selected = card?.node ?? null;
    this.changed();
  }

  #key(event) {
    if (!this.tree || event.altKey) return;
    const node = this.selected ?? this.tree.nodes[0];
    const parent = this.tree.nodes[node.parent];
    const moves = [parent, node.children[0], parent?.children[node.index - 1], parent?.children[node.index + 1]];
    const keys = this.layout.down ? ["Up", "Down", "Left", "Right"] : ["Left", "Right", "Up", "Down"];
    const move = keys.indexOf(event.key.replace("Arrow", ""));
    if (move >= 0) this.goTo((this.selected && moves[move]) ?? node);
    else if (event.key === "Enter" && node.children.length) this.#toggle(node);
    else return;
    event.preventDefault();
  }
}
