// The list of events up to the moment shown, newest first.

import { box, byId, fill } from "./dom.js";
import { clock, eventTone, signs } from "./format.js";
import { countWhile } from "./history.js";

const maxEvents = 100;
const goalID = /(goal [0-9a-f]{4})[0-9a-f]{24}([0-9a-f]{4})\b/g;

export function showEvents(history, frame, goTo) {
  byId("log").hidden = history.events.length === 0;
  const causesOnly = byId("causes-only").checked;
  const rows = [];
  let i = countWhile(history.events, (event) => event.frame.number <= frame.number);
  while (i > 0 && rows.length < maxEvents) {
    const event = history.events[--i];
    if (causesOnly && !event.cause) continue;
    const tone = eventTone(event);
    const cells = [box("", clock(event.frame.time)), box("", signs[tone] ?? "·"), box("", event.text.replace(goalID, "$1…$2"))];
    rows.push(box(`event ${tone} ${event.cause ? "cause" : ""}`, cells, () => goTo(event)));
  }
  fill(byId("events"), rows.length ? rows : [box("empty", "None so far.")]);
}
