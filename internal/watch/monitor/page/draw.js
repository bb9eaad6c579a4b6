// Draws a layout on a canvas. Status shows in a sign and the border as well as in colour.

import { clearCanvas } from "./dom.js";
import { count } from "./format.js";
import { cardHeight } from "./layout.js";
import { colours } from "./theme.js";

const textLeft = 36;
const maxTextWidth = 190;
const smallestText = 0.3; // below this scale a card is a plain block

const shapes = {
  RUNNING: new Path2D("M-2 -3.5L3.5 0L-2 3.5Z"),
  SUCCESS: new Path2D("M-4 0L-1 3L4 -3"),
  FAILURE: new Path2D("M-3 -3L3 3M3 -3L-3 3"),
  HALTED: new Path2D("M-2.5 -2.5h5v5h-5Z"),
  UNKNOWN: new Path2D("M-2.6 -2.4A2.6 2.6 0 1 1 0.9 0.1Q0 0.5 0 1.6M0 4.8v0.1"),
  PAUSED: new Path2D("M-2 -3.5v7M2 -3.5v7"),
  SKIPPED: new Path2D("M-4 -3L-1 0L-4 3M1 -3L4 0L1 3"),
};
const titleFont = () => `600 13px ${colours.font}`;
const detailFont = () => `11px ${colours.font}`;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const texts = new WeakMap();

// Returns a card's two lines, cut to fit, and its width.
export function cardText(node) {
  if (!texts.has(node)) {
    const title = fit(node.label, titleFont());
    const ports = node.ports.map((port) => (port.name === "code" ? port.text : `${port.name}=${port.text}`));
    const kind = node.kind === "SubTree" ? "subtree" : node.label !== node.tag && node.tag;
    const plain = node.memory ? "with memory" : node.kind.toLowerCase();
    const place = fit(node.memory ? placeText(node, node.children.length - 1) : "", detailFont());
    const detail = fit([kind, ...ports].filter(Boolean).join("  ") || plain, detailFont());
    const width = Math.max(title.width, detail.width, place.width);
    texts.set(node, { title: title.text, detail: detail.text, width: Math.ceil(width) + textLeft + 14 });
  }
  return texts.get(node);
}

function fit(whole, font) {
  ruler.font = font;
  let text = whole.slice(0, 80).replace(/\s+/g, " ");
  for (let width; ; ) {
    width = ruler.measureText(text).width;
    if (width <= maxTextWidth) return { text, width };
    text = `${text.slice(0, Math.min(text.length - 2, (text.length * maxTextWidth) / width))}…`;
  }
}

export function placeText(node, child) {
  return `at step ${child + 1} of ${node.children.length}`;
}

// Returns the centre of the button that collapses a card.
export function handleOf(card, down) {
  return down ? { x: card.x + card.width / 2, y: card.y + cardHeight } : { x: card.x + card.width, y: card.y + cardHeight / 2 };
}

export function drawTree(canvas, camera, layout, state, marks) {
  const { context: c, width, height } = clearCanvas(canvas);
  c.translate(camera.x, camera.y);
  c.scale(camera.scale, camera.scale);
  c.lineJoin = c.lineCap = "round";
  const [from, to] = [camera.toScene(-40, -40), camera.toScene(width + 40, height + 40)];
  const inView = (x0, y0, x1, y1) => x1 >= from.x && x0 <= to.x && y1 >= from.y && y0 <= to.y;

  drawEdges(c, layout, state, inView, camera.scale);
  const cards = layout.cards.filter((card) => inView(card.x, card.y, card.x + card.width, card.y + cardHeight));
  if (camera.scale < smallestText) drawBlocks(c, cards, state, marks, camera.scale);
  else for (const card of cards) drawCard(c, card, layout.down, state, marks);
}

function drawEdges(c, { cards, down }, state, inView, scale) {
  const paths = { edge: new Path2D(), FAILURE: new Path2D(), HALTED: new Path2D(), PAUSED: new Path2D(), RUNNING: new Path2D() };
  for (const card of cards) {
    if (!card.parent) continue;
    const start = handleOf(card.parent, down);
    const end = entryOf(card, down);
    const { tone, current } = state.look(card.node);
    const absorbed = tone === "FAILURE" && state.nodes[card.parent.node.id]?.status !== "FAILURE";
    const path = (current && !absorbed && paths[tone]) || paths.edge;
    // Plain edges share their trunk, so it is drawn only to the outermost children.
    const outermost = card === card.parent.children[0] || card === card.parent.children.at(-1);
    const [turn1, turn2] = down ? [[start.x, card.bus], [end.x, card.bus]] : [[card.bus, start.y], [card.bus, end.y]];
    if (path === paths.edge && !outermost) {
      if (!inView(turn2[0], turn2[1], end.x, end.y)) continue;
      path.moveTo(...turn2);
    } else {
      if (!inView(Math.min(start.x, end.x), Math.min(start.y, end.y), Math.max(start.x, end.x), Math.max(start.y, end.y))) continue;
      path.moveTo(start.x, start.y);
      path.lineTo(...turn1);
      path.lineTo(...turn2);
    }
    path.lineTo(end.x, end.y);
  }
  for (const [tone, path] of Object.entries(paths)) {
    c.strokeStyle = colours[tone];
    c.lineWidth = Math.max(tone === "edge" ? 1.2 : 2.6, 0.7 / scale);
    c.stroke(path);
  }
}

function entryOf(card, down) {
  return down ? { x: card.x + card.width / 2, y: card.y } : { x: card.x, y: card.y + cardHeight / 2 };
}

function drawBlocks(c, cards, state, marks, scale) {
  const least = 1.5 / scale;
  for (const card of cards) {
    const { tone, current } = state.look(card.node);
    const marked = card.node === marks.selected || marks.found.has(card.node);
    c.fillStyle = marked ? colours.mark : colours[tone] ?? colours.edge;
    c.globalAlpha = marked || current ? 1 : 0.4;
    c.fillRect(card.x, card.y, Math.max(card.width, least), Math.max(cardHeight, least));
  }
  c.globalAlpha = 1;
}

function drawCard(c, card, down, state, marks) {
  const { node, x, y, width } = card;
  const { tone: status, current } = state.look(node);
  const tone = colours[status] ?? colours.edge;
  const radius = node.kind === "Condition" ? cardHeight / 2 : node.children.length ? 4 : 10;

  if (node === marks.selected || marks.found.has(node)) {
    c.beginPath();
    c.roundRect(x - 4, y - 4, width + 8, cardHeight + 8, radius + 4);
    c.setLineDash(node === marks.selected ? [] : [4, 5]);
    stroke(c, colours.mark, 2);
    c.setLineDash([]);
  }
  c.beginPath();
  c.roundRect(x, y, width, cardHeight, radius);
  fill(c, colours.panel);
  if (current) fill(c, tone, 0.12);
  stroke(c, current ? tone : colours.edge, !current ? 1 : status === "RUNNING" ? 2.6 : 1.6);
  drawSign(c, x + 19, y + cardHeight / 2, status, current, tone);

  const text = cardText(node);
  const place = node.memory ? placeOf(node, state) : null;
  write(c, text.title, x + textLeft, y + 20, titleFont(), colours.text);
  write(c, place === null ? text.detail : placeText(node, place), x + textLeft, y + 36, detailFont(), colours.muted);

  const parent = card.parent?.node;
  if (parent?.memory && placeOf(parent, state) === node.index) drawPlace(c, entryOf(card, down), down);
  if (node.children.length) drawHandle(c, card, down);
}

// Returns the child at which a memory node resumes, or null if it has no progress to remember.
export function placeOf(node, state) {
  const child = state.places.get(node.id) ?? 0;
  return child > 0 || state.nodes[node.id]?.status === "RUNNING" ? child : null;
}

function drawSign(c, x, y, status, current, tone) {
  c.beginPath();
  c.arc(x, y, status ? 9.5 : 4, 0, 2 * Math.PI);
  if (current) fill(c, tone);
  else stroke(c, colours.edge, 1);
  if (!Object.hasOwn(shapes, status)) return;
  c.translate(x, y);
  c.strokeStyle = c.fillStyle = current ? colours.panel : tone;
  c.lineWidth = 1.9;
  c.stroke(shapes[status]);
  if (status === "RUNNING" || status === "HALTED") c.fill(shapes[status]);
  c.translate(-x, -y);
}

function drawPlace(c, entry, down) {
  const [x, y] = down ? [entry.x, entry.y - 11] : [entry.x - 11, entry.y];
  c.beginPath();
  c.moveTo(x, y - 8);
  c.lineTo(x + 8, y);
  c.lineTo(x, y + 8);
  c.lineTo(x - 8, y);
  c.closePath();
  fill(c, colours.mark);
  stroke(c, colours.page, 1.5);
}

function drawHandle(c, card, down) {
  const { x, y } = handleOf(card, down);
  const label = card.folded ? `+${count(card.node.size - 1)}` : "−";
  const width = card.folded ? 10 + 7 * label.length : 13;
  const left = x - (down ? width / 2 : Math.max(6.5, width - 22));
  c.beginPath();
  c.roundRect(left, y - 6.5, width, card.folded ? 15 : 13, 7);
  fill(c, colours.panel);
  stroke(c, colours.edge, 1);
  c.textAlign = "center";
  write(c, label, left + width / 2, y + (card.folded ? 5 : 4), detailFont(), card.folded ? colours.text : colours.muted);
  c.textAlign = "left";
}

function fill(c, colour, alpha = 1) {
  c.fillStyle = colour;
  c.globalAlpha = alpha;
  c.fill();
  c.globalAlpha = 1;
}

function stroke(c, colour, width) {
  c.strokeStyle = colour;
  c.lineWidth = width;
  c.stroke();
}

function write(c, text, x, y, font, colour) {
  c.font = font;
  c.fillStyle = colour;
  c.fillText(text, x, y);
}
