// The monitor page. Frames flow down this list:
//
//   stream.js                  reads /journal
//   history.js, state.js       keep the frames, and give the state at any one; tree.js is its tree
//   timeline.js                chooses the moment to show
//   treeview.js                the tree, through layout.js, camera.js and draw.js; overview.js
//   panels.js, events.js       the text, through dom.js and format.js

import { byId, fill } from "./dom.js";
import { showEvents } from "./events.js";
import { signs } from "./format.js";
import { History } from "./history.js";
import { Overview } from "./overview.js";
import { showPanels } from "./panels.js";
import { readJournal } from "./stream.js";
import { startTheme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { TreeView } from "./treeview.js";

const liveBytes = 32e6; // of frames that a live page keeps

export const view = new TreeView(byId("tree"), redraw);
export const timeline = new Timeline(new History(), redraw);
const overview = new Overview(byId("overview"), (node) => view.goTo(node));
const search = byId("search");
let scheduled = false;
let shown = { frame: null, panels: "" };

function redraw() {
  if (!scheduled) requestAnimationFrame(draw);
  scheduled = true;
}

function draw() {
  scheduled = false;
  const { history } = timeline;
  if (!history.last) return;
  document.body.classList.toggle("tree-only", !history.last.time);
  timeline.update();
  const frame = timeline.frame;
  const state = history.stateAt(frame);
  const newTree = state.tree !== view.tree;
  view.draw(state);
  if (newTree) find();
  byId("follow").ariaPressed = view.following;

  // Panning and zooming leave the rest as it is.
  const panels = [view.selected?.id, search.value].join();
  if (frame === shown.frame && panels === shown.panels) return;
  shown = { frame, panels };
  overview.draw(state, view);
  showPanels(state, { selected: view.selected, query: search.value.trim(), goTo: (node) => view.goTo(node) });
  showEvents(history, frame, (event) => {
    timeline.show(event.frame);
    if (event.tree === view.tree && view.tree.nodes[event.node]) view.goTo(view.tree.nodes[event.node]);
  });
}

function redrawAll() {
  shown.frame = null;
  redraw();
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
search.onkeydown = (event) => event.key === "Enter" && find(event.shiftKey ? -1 : 1);

const buttons = {
  "follow": () => view.follow(!view.following),
  "expand": () => view.expandAll(),
  "collapse": () => view.collapse(),
  "turn": () => view.turn(),
  "zoom-out": () => view.zoom(1 / 1.3),
  "zoom-in": () => view.zoom(1.3),
  "fit": () => view.fit(),
};
for (const [id, action] of Object.entries(buttons)) byId(id).onclick = () => view.tree && action();

const keys = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", "0": "fit", ",": "back", ".": "forward", " ": "play" };
document.onkeydown = (event) => {
  const { key, target } = event;
  if (target === search || event.ctrlKey || event.metaKey || (key === " " && target.matches("button, summary, [type=checkbox]"))) return;
  if (key === "/") search.focus();
  else if (key in keys) byId(keys[key]).click();
  else return;
  event.preventDefault();
};

byId("causes-only").onchange = redrawAll;
for (const panel of document.querySelectorAll("details")) panel.ontoggle = redrawAll;
addEventListener("resize", redrawAll);
startTheme(byId("theme"), redrawAll);
for (const [className, text] of [
  ...Object.entries(signs).map(([status, sign]) => [status, `${sign} ${status.toLowerCase()}`]),
  ["", "○ hollow: earlier"],
  ["place", "◆ resumes here"],
]) {
  byId("legend").append(Object.assign(document.createElement("span"), { className, textContent: text }));
}

let reconnected = false;
readJournal({
  opened(live) {
    timeline.live = live;
    reconnected = true;
    Object.assign(byId("connection"), { className: live ? "pill SUCCESS" : "pill", textContent: live ? "● connected" : "file" });
  },
  frame(frame, bytes) {
    // The same executor sends its history again; a new one carries on where the last left off.
    if (reconnected && frame.time <= timeline.history.last?.time) timeline.history = new History();
    reconnected = false;
    timeline.history.add(frame, bytes);
    if (timeline.live) timeline.history.trim(liveBytes);
    redraw();
  },
  lost() {
    Object.assign(byId("connection"), { className: "pill FAILURE", textContent: "✕ disconnected: this is the last known state" });
  },
});
