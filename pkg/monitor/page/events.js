// The list of events up to the moment shown, newest first.

import { box, byId, fill } from "./dom.js";
import { clock, eventTone, signs } from "./format.js";
import { countWhile } from "./history.js";

const maxEvents = 100;

export function showEvents(history, frame, goTo) {
  const causesOnly = byId("causes-only").checked;
  const rows = [];
  let i = countWhile(history.events, (event) => event.frame.number <= frame.number);
  while (i > 0 && rows.length < maxEvents) {
    const event = history.events[--i];
    if (causesOnly && !event.cause) continue;
    const tone = eventTone(event);
    const cells = [box("", clock(event.frame.time)), box("", signs[tone] ?? "·"), box("", event.text)];
    rows.push(box(`event ${tone} ${event.cause ? "cause" : ""}`, cells, () => goTo(event)));
  }
  fill(byId("events"), rows.length ? rows : [box("empty", "None so far.")]);
}
