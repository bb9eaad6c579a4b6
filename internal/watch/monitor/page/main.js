// The monitor page. Frames flow down this list:
//
//   link.js, stream.js         read /journal
//   live.js, recorded.js       keep an executor's frames, or fetch a recording's, as a History (history.js)
//   state.js                   the state at any one frame; tree.js is its tree
//   timeline.js                chooses the moment to show, with strip.js and stripdraw.js
//   treeview.js                the tree, through layout.js, camera.js and draw.js; overview.js
//   header.js                  whether the page is live, and what health.js makes of the state
//   panels.js, events.js       the rest of the text, through expression.js, dom.js and format.js
//
// tabs.js and theme.js fit it to the screen.

import { box, byId, fill } from "./dom.js";
import { EventList } from "./events.js";
import { signs } from "./format.js";
import { showHeader } from "./header.js";
import { Link } from "./link.js";
import { Overview } from "./overview.js";
import { showPanels } from "./panels.js";
import { startTabs } from "./tabs.js";
import { startTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { TreeView } from "./treeview.js";

export const view = new TreeView(byId("tree"), redrawTree);
export const timeline = new Timeline(redraw);
const link = new Link(redraw);
const overview = new Overview(byId("overview"), (node) => view.goTo(node));
const events = new EventList(goToEvent, redraw);
const search = byId("search");
let scheduled = false;
let treeOnly = false; // nothing else has changed since the last drawing
let frame = null; // that of the chosen moment, or null while it is being loaded
let state = null; // it stays on the screen while another moment is being loaded
let shown = { frame: null, panels: "" };
let wantedNode = null; // that of a clicked event, until its tree is on the screen

function redraw() {
  treeOnly = false;
  redrawTree();
}

function redrawTree() {
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(() => {
    scheduled = false;
    draw();
  });
}

function draw() {
  if (!treeOnly) {
    treeOnly = true;
    takeMoment();
  }
  if (!state) return;
  const newTree = state.tree !== view.tree;
  view.draw(state);
  if (newTree) find();
  byId("follow").ariaPressed = view.following;
  if (!frame) return;
  if (state.tree.nodes[wantedNode]) view.goTo(state.tree.nodes[wantedNode]);
  wantedNode = null;

  const present = !document.body.matches(".past, .stale");
  const panels = [view.selected?.id, search.value, present].join();
  if (frame === shown.frame && panels === shown.panels) return;
  shown = { frame, panels };
  overview.draw(state, view);
  showPanels(state, { selected: view.selected, query: search.value.trim(), present, goTo: (node) => view.goTo(node), changed: redrawAll });
}

// Finds the frame and the state to show, and shows what depends only on those.
function takeMoment() {
  const { history } = link;
  frame = history?.parts.length ? timeline.update(history) : null;
  if (frame && !state) redraw(); // the strip could not be measured while the page was blank
  if (frame) state = history.stateAt(frame);
  showHeader(link, state, timeline.place === null);
  if (!frame) return;
  document.body.classList.toggle("tree-only", !state.time);
  events.show(history, timeline.place, frame);
}

function redrawAll() {
  shown.panels = "";
  redraw();
}

function goToEvent(event) {
  wantedNode = event.node >= 0 ? event.node : event.by;
  timeline.goTo(event);
}

// Marks the matches. With a direction, also goes to the next or previous one.
function find(direction) {
  const query = search.value.trim();
  const found = query && view.tree ? view.tree.search(query) : [];
  view.found = new Set(found);
  const index = Math.max(found.indexOf(view.selected), direction < 0 ? 0 : -1);
  const next = direction && found.at((index + direction) % found.length);
  if (next) view.goTo(next);
  const position = found.indexOf(view.selected) + 1;
  fill(byId("matches"), !query ? "" : position ? `${position} of ${found.length}` : `${found.length} found`);
  redrawAll();
}

search.oninput = () => {
  view.selected = null;
  find(1);
};
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") find(event.shiftKey ? -1 : 1);
  if (event.key === "Escape") {
    event.preventDefault();
    search.value = "";
    find();
    byId("tree").focus();
  }
});

const buttons = {
  "follow": () => view.follow(!view.following),
  "expand": () => view.expandAll(),
  "collapse": () => view.collapse(),
  "turn": () => view.turn(),
  "zoom-out": () => view.zoom(1 / 1.3),
  "zoom-in": () => view.zoom(1.3),
  "fit": () => view.fit(),
};
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", () => view.tree && action());

const keys = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", "0": "fit", ",": "back", ".": "forward", " ": "play" };
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target === search || event.defaultPrevented || event.ctrlKey || event.metaKey) return;
  if (key === " " && target.matches("button, summary, [type=checkbox]")) return;
  if (key === "/") search.focus();
  else if (key in keys) byId(keys[key]).click();
  else return;
  event.preventDefault();
});

for (const panel of document.querySelectorAll("details")) panel.ontoggle = redrawAll;
addEventListener("resize", redrawAll);
startTheme(byId("theme"), redrawAll);
startTabs(redrawAll);
fill(byId("legend"), [
  ...Object.entries(signs).map(([status, sign]) => box(status, `${sign} ${status.toLowerCase()}`)),
  box("", "○ hollow: earlier"),
  box("mark", "◆ resumes here"),
]);

// Silence must show too, and so must the title of a tab in the background, which is not drawn.
setInterval(() => {
  redraw();
  if (document.hidden) takeMoment();
}, 1000);
link.run();
