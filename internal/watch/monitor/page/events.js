// The list of events, newest first. It holds a few hundred rows, and says how many lie beyond them.

import { box, byId, fill, makeButton } from "./dom.js";
import * as format from "./format.js";

const pageRows = 200;
const maxRows = 2 * pageRows;
const goalID = /(goal [0-9a-f]{4})[0-9a-f]{24}([0-9a-f]{4})\b/g;

export class EventList {
  #scroller = byId("event-list");
  #rows = new Map(); // by the event's number
  #list = ""; // "events" or "causes"
  #low = null; // the number of the oldest row, or null to keep up with the newest
  #wanted = { low: 0, high: 0 }; // the rows that have been asked for
  #place = null; // the moment shown
  #next = 0; // the number of the first event after it
  #frame = null;
  #clicked = null; // the event
  #reveal = false; // the moment has moved, and its row is yet to be scrolled to
  #paged = false; // rows were asked for with a button

  constructor(goTo, changed) {
    this.goTo = goTo;
    const turnPage = (direction) => () => {
      this.#low = direction < 0 ? this.#wanted.low - pageRows : this.#wanted.high - pageRows;
      this.#paged = true;
      changed();
    };
    byId("older").onclick = turnPage(-1);
    byId("newer").onclick = turnPage(1);
    byId("causes-only").onchange = changed;
    byId("events").addEventListener("keydown", (event) => this.#key(event));
  }

  // place is the moment that the user chose, or null for the end, and frame is the frame there.
  show(history, place, frame) {
    const list = byId("causes-only").checked ? "causes" : "events";
    const [first, end] = history.eventRange(list);
    const endWasRead = !place && !history.live && frame !== this.#frame;
    const moved = list !== this.#list || endWasRead || (place !== this.#place && place !== this.#clicked);
    if (list !== this.#list) this.#clear(list);
    this.#place = place;
    this.#frame = frame;
    this.#next = history.eventsUpTo(frame, list);

    const newest = place || history.live ? end : this.#next;
    const { low: oldLow, high: oldHigh } = this.#wanted;
    if (moved) this.#reveal = true;
    if (moved && place) this.#low = this.#next <= oldLow || this.#next > oldHigh ? this.#next - pageRows : oldLow;
    else if (moved) this.#low = null;
    else if (place || this.#scroller.scrollTop > 0) this.#low ??= oldLow;
    else if (!this.#paged && oldHigh >= newest) this.#low = null;
    const low = Math.max(Math.min(this.#low ?? newest - pageRows, end - pageRows), first);
    const high = Math.min(low + maxRows, end);

    fill(byId("event-count"), `· ${format.count(end - first)}`);
    this.#showEnds(history, low - first, end - high, end === first);
    if (low !== oldLow || high !== oldHigh) this.#fetch(history, { low, high });
    else if (this.#wanted.shown) this.#markRows();
  }

  #clear(list) {
    this.#list = list;
    this.#rows.clear();
    this.#wanted = { low: 0, high: 0 };
    byId("events").replaceChildren();
  }

  #showEnds(history, older, newer, none) {
    Object.assign(byId("older"), { hidden: older === 0, textContent: `Show older: ${format.count(older)} more` });
    Object.assign(byId("newer"), { hidden: newer === 0, textContent: `Show newer: ${format.count(newer)} more` });
    const start = history.live ? `This page has nothing from before ${format.timeOfDay(history.parts[0].time)}.` : "";
    fill(byId("events-end"), older ? "" : `${none ? "None. " : ""}${start}`);
  }

  async #fetch(history, wanted) {
    this.#wanted = wanted;
    const events = await history.events(this.#list, wanted.low, wanted.high);
    if (wanted !== this.#wanted) return;
    wanted.shown = true;

    // A row that stays keeps its element, and its place on the screen.
    const stays = (row) => row.number >= wanted.low && row.number < wanted.high;
    const { scrollTop } = this.#scroller;
    const container = byId("events");
    const anchor = (scrollTop > 0 || this.#paged) && [...container.children].find((row) => stays(row) && row.offsetTop >= scrollTop);
    const anchorTop = anchor?.offsetTop;
    for (const row of this.#rows.values()) {
      if (stays(row)) continue;
      row.remove();
      this.#rows.delete(row.number);
    }
    let older = null;
    events.forEach((event, i) => {
      older = this.#rows.get(wanted.low + i) ?? container.insertBefore(this.#newRow(event, wanted.low + i), older);
    });
    if (anchor) this.#scroller.scrollTop = scrollTop + anchor.offsetTop - anchorTop;
    this.#paged = false;
    this.#markRows();
  }

  #newRow(event, number) {
    const tone = format.eventTone(event);
    const row = Object.assign(document.createElement("div"), { number, event, className: `event ${tone}` });
    row.classList.toggle("cause", Boolean(event.cause));
    row.classList.toggle("logged", event.kind === "log");
    row.title = format.date(event.time);
    fill(row, [box("", format.clock(event.time)), box("", format.eventSign(event)), box("", event.text.replace(goalID, "$1…$2"))]);
    makeButton(row, () => {
      this.#clicked = event;
      this.goTo(event);
    });
    this.#rows.set(number, row);
    return row;
  }

  #markRows() {
    const frame = this.#place && this.#frame;
    const latest = this.#rows.get(this.#next - 1) ?? byId("events").lastElementChild;
    const tabStop = document.activeElement.parentElement === byId("events") ? document.activeElement : latest;
    for (const row of this.#rows.values()) {
      row.classList.toggle("later", row.number >= this.#next);
      row.classList.toggle("current", row.event.part === frame?.part.number && row.event.frame === frame.index);
      const tabIndex = row === tabStop ? 0 : -1; // so that one Tab leaves the list
      if (row.tabIndex !== tabIndex) row.tabIndex = tabIndex;
    }
    if (this.#reveal && latest) {
      const top = latest.offsetTop - this.#scroller.scrollTop;
      const hidden = top < 0 || top + latest.offsetHeight > this.#scroller.clientHeight;
      if (hidden) this.#scroller.scrollTop = latest.offsetTop - this.#scroller.clientHeight / 3;
    }
    this.#reveal = false;
  }

  #key(event) {
    const neighbour = { ArrowUp: event.target.previousElementSibling, ArrowDown: event.target.nextElementSibling }[event.key];
    if (!neighbour) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    neighbour.tabIndex = 0;
    neighbour.focus();
  }
}
