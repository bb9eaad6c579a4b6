// Places the nodes that are not collapsed away, packing each subtree against its siblings.

export const cardHeight = 46;

const gaps = { down: { sibling: 14, level: 52 }, right: { sibling: 8, level: 54 } };

// Returns { cards, byId, width, height }. A card is { node, x, y, width, folded, parent }, with
// x, y its top left corner. direction is "down" or "right".
export function layOut(tree, isFolded, widthOf, direction) {
  const down = direction === "down";
  const gap = gaps[direction];
  const cards = [];
  const byId = new Map();
  const levels = []; // the extent of each depth along the direction
  for (const node of tree.nodes) {
    const parent = byId.get(node.parent);
    if (node.parent >= 0 && (!parent || parent.folded)) continue;
    const width = widthOf(node);
    const card = { node, parent, width, folded: node.children.length > 0 && isFolded(node), children: [], offset: 0 };
    parent?.children.push(card);
    cards.push(card);
    byId.set(node.id, card);
    levels[node.depth] = Math.max(levels[node.depth] ?? 0, down ? cardHeight : width);
  }
  for (const card of cards.toReversed()) pack(card, down ? card.width : cardHeight, gap.sibling);

  const starts = [0];
  levels.forEach((extent, depth) => starts.push(starts[depth] + extent + gap.level));
  const { low, high } = cards[0].outline;
  const margin = -low.reduce((a, b) => Math.min(a, b));
  for (const card of cards) {
    card.centre = (card.parent?.centre ?? margin) + card.offset;
    const along = starts[card.node.depth];
    [card.x, card.y] = down ? [card.centre - card.width / 2, along] : [along, card.centre - cardHeight / 2];
    card.bus = along - 24; // where the edge from its parent turns
    if (!down) card.width = levels[card.node.depth];
  }
  const across = margin + high.reduce((a, b) => Math.max(a, b));
  const along = starts.at(-1) - gap.level;
  return { cards, byId, down, width: down ? across : along, height: down ? along : across };
}

// Gives card's children their offsets from it, and card an outline: its subtree's edges at each depth.
function pack(card, breadth, gap) {
  const low = [];
  const high = [];
  for (const child of card.children) {
    const outline = child.outline;
    for (let depth = 0; depth < Math.min(high.length, outline.low.length); depth++) {
      child.offset = Math.max(child.offset, high[depth] + (depth ? 2 * gap : gap) - outline.low[depth]);
    }
    outline.low.forEach((edge, depth) => {
      low[depth] ??= edge + child.offset;
      high[depth] = outline.high[depth] + child.offset;
    });
    child.outline = null;
  }
  const middle = (card.children.at(-1)?.offset ?? 0) / 2;
  for (const child of card.children) child.offset -= middle;
  const centred = (edges) => edges.map((edge) => edge - middle);
  card.outline = { low: [-breadth / 2].concat(centred(low)), high: [breadth / 2].concat(centred(high)) };
}
