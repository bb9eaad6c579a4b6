// Draws the timeline's strip: tick times, runs, gaps in the record, and a mark for each cause.

import { clearCanvas } from "./dom.js";
import * as format from "./format.js";
import { countWhile } from "./history.js";
import { colours } from "./theme.js";

export const inset = 8; // pixels at each end, so that a mark there shows whole
const signsHeight = 14;
const signWidth = 12;
const leastGap = 5; // pixels
const timingInterval = 1000; // milliseconds that one sample of timing stands for, at most

// Works out what each column of pixels shows. A part whose frames are not held is drawn from its outline.
export function survey(history, parts, view, width) {
  const column = (at) => Math.round(inset + Math.min(Math.max((at - view.from) / view.span, 0), 1) * (width - 2 * inset));
  const picture = { view, longest: new Float64Array(width + 1), running: new Uint8Array(width + 1), gaps: new Map() };
  const stems = new Map();
  for (const part of parts) {
    if (part.content) surveyFrames(picture, part.content, view, column);
    else addSpan(picture, column(part.from), column(part.to), part.longest, part.running);
    for (const mark of part.content?.causes ?? part.marks) {
      const x = column(mark.at);
      if (mark.gap && mark.at >= view.from && mark.at - mark.gap <= view.from + view.span) {
        picture.gaps.set(x, Math.max(x - column(mark.at - mark.gap), leastGap));
      }
      if (mark.at < view.from || mark.at > view.from + view.span) continue;
      // A column looks like its gravest mark, and leads to its last, by when all that it stands for has happened.
      const earlier = stems.get(x)?.gravest;
      stems.set(x, { x, mark, gravest: earlier && gravity(earlier) > gravity(mark) ? earlier : mark });
    }
  }
  picture.stems = [...stems.values()];
  picture.times = [view.from, view.from + view.span].map((at) => timeAt(history, at));
  return picture;
}

function gravity(mark) {
  return ["FAILURE", "mark"].indexOf(format.eventTone(mark));
}

function addSpan({ longest, running }, from, to, tick, isRunning) {
  for (let x = from; x <= to; x++) {
    longest[x] = Math.max(longest[x], tick);
    if (isRunning) running[x] = 1;
  }
}

function surveyFrames(picture, { frames, base, part }, view, column) {
  let [run, before, timed] = [base.run, part.from, part.from - timingInterval / 4];
  for (const frame of frames) {
    const x = column(frame.at);
    const inView = frame.at >= view.from;
    if (inView && !frame.gap && run?.state === "running" && !run.result) addSpan(picture, column(before), x, 0, true);
    if (inView && frame.timing) addSpan(picture, column(Math.max(timed, frame.at - timingInterval)), x, frame.timing.max, false);
    if (frame.timing || frame.gap) timed = frame.at;
    if (timed > view.from + view.span) return;
    [run, before] = [frame.run ?? run, frame.at];
  }
}

// Returns the time of day at a point of the timeline, as nearly as is known.
function timeAt(history, at) {
  const part = history.partAt(at);
  const frames = part.content?.frames ?? [];
  const frame = frames[countWhile(frames, (f) => f.at <= at) - 1] ?? { at: part.from, time: part.time };
  return frame.time + (at - frame.at) * 1000;
}

export function drawStrip(canvas, picture, cursor) {
  const { context: c, width, height } = clearCanvas(canvas);
  c.fillStyle = colours.page;
  c.fillRect(0, 0, width, height);
  const top = picture.longest.reduce((a, b) => Math.max(a, b));
  c.fillStyle = colours.line;
  c.fillRect(inset, height - 3, width - 2 * inset, 3);
  c.fillStyle = colours.edge;
  forEachRun(picture.longest, (x, length, tick) => c.fillRect(x, height - 4, length, -Math.sqrt(tick / top) * (height - signsHeight - 16)));
  c.fillStyle = colours.RUNNING;
  forEachRun(picture.running, (x, length) => c.fillRect(x, height - 3, length, 3));
  for (const [x, length] of picture.gaps) drawGap(c, x - length, length, height);
  drawMarks(c, picture.stems, height);
  drawLabels(c, picture, top, width);
  c.fillStyle = colours.text;
  if (cursor >= inset - 1 && cursor <= width - inset + 1) c.fillRect(Math.round(cursor) - 1, signsHeight - 2, 3, height);
}

// Calls draw(start, length, value) for each run of columns with one value other than 0.
function forEachRun(columns, draw) {
  let start = 0;
  for (let x = 1; x <= columns.length; x++) {
    if (columns[x] === columns[start]) continue;
    if (columns[start]) draw(start, x - start, columns[start]);
    start = x;
  }
}

function drawGap(c, left, length, height) {
  c.save();
  c.beginPath();
  c.rect(left, signsHeight, length, height);
  c.fillStyle = colours.panel;
  c.fill();
  c.clip();
  c.beginPath();
  for (let x = left - height; x < left + length; x += 6) {
    c.moveTo(x, height);
    c.lineTo(x + height, 0);
  }
  c.strokeStyle = colours.mark;
  c.stroke();
  c.restore();
}

// Marks too close for a sign each share one, which is the gravest of them.
function drawMarks(c, stems, height) {
  const signs = [];
  for (const { x, gravest: mark } of stems) {
    c.fillStyle = colours[format.eventTone(mark)];
    c.fillRect(x, signsHeight, 1, stems.length > 100 ? 4 : height);
    const last = signs.at(-1);
    if (!last || x - last.x >= signWidth) signs.push({ x, mark });
    else if (gravity(mark) > gravity(last.mark)) Object.assign(last, { x, mark });
  }
  c.font = `11px ${colours.font}`;
  c.textAlign = "center";
  for (const { x, mark } of signs) {
    c.fillStyle = colours[format.eventTone(mark)];
    c.fillText(format.eventSign(mark), x + 0.5, 11);
  }
}

function drawLabels(c, { view, times }, longest, width) {
  const time = view.span < 10e3 ? format.clock : format.timeOfDay;
  const middle = [format.seconds(view.span / 1000), longest && width > 420 && `longest tick ${format.seconds(longest / 1e6)}`];
  c.font = `10px ${colours.font}`;
  c.lineWidth = 3;
  c.strokeStyle = colours.page;
  c.fillStyle = colours.muted;
  for (const [align, x, text] of [
    ["left", inset + 4, time(times[0])],
    ["center", width / 2, middle.filter(Boolean).join(" · ")],
    ["right", width - inset - 4, time(times[1])],
  ]) {
    c.textAlign = align;
    c.strokeText(text, x, signsHeight + 13);
    c.fillText(text, x, signsHeight + 13);
  }
}
