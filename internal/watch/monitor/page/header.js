// The top of the page: the run's state, the banner with its cause, and whether any of it is live.

import { box, byId, fill } from "./dom.js";
import * as format from "./format.js";
import { assess } from "./health.js";

const maxLag = 3; // seconds; the executor makes a frame each second

// state is what is shown, or null before there is any, and atEnd says that no earlier moment was chosen.
export function showHeader(link, state, atEnd) {
  const { history } = link;
  const trouble = troubleOf(link);
  const past = Boolean(history?.live && state && !atEnd);
  const notLive = Boolean(history?.live && (past || trouble));
  document.body.classList.toggle("blank", !state);
  document.body.classList.toggle("past", past);
  document.body.classList.toggle("stale", Boolean(state && history.live && trouble));

  showConnection(link, trouble, past);
  showNotice(noticeOf(link, state, { trouble, past, atEnd }));
  byId("return").hidden = !past || Boolean(trouble);
  byId("progress").hidden = !isReading(link);
  if (isReading(link)) byId("progress").value = history.parts.at(-1).progress;
  if (!state) return;

  const { word, tone, lines } = assess(state);
  showPill("state", notLive ? "" : tone, word && notLive ? `was ${word}` : word);
  fill(byId("title"), state.tree.title);
  document.title = [notLive ? "NOT LIVE" : word, state.tree.title, "btexec"].filter(Boolean).join(" · ");
  const { tree, run, tick, dropped } = state;
  const counters = [`${format.count(tree.nodes.length)} nodes`, run.number && `run ${run.number}`, tick && `tick ${format.count(tick)}`];
  fill(byId("counters"), counters.filter(Boolean).join(" · "));
  showPill("drops", "HALTED", dropped ? `${format.count(dropped)} frames dropped` : "");
  Object.assign(byId("cause"), { hidden: lines.length === 0, className: lines[0]?.tone ?? "" });
  fill(byId("cause"), lines.map((line) => box("", line.text)));
}

function isReading({ history }) {
  return Boolean(history && !history.live && !history.complete && history.parts.length);
}

// Returns why the page cannot know the present, as a `word` and a `text`, or null.
function troubleOf({ history, status, refusal }) {
  if (status === "refused") return { word: "refused", text: `${refusal} This page keeps trying.` };
  if (status === "lost" || history?.lost) return { word: "disconnected", text: "The page is disconnected from btexec, and keeps trying." };
  if (!history?.live) return null;
  if (!history.hasTree) return { word: "no tree", text: "No tree is loaded." };
  if (!history.parts.length || history.lag <= maxLag) return null;
  const lag = format.seconds(Math.floor(history.lag));
  return { word: "stalled", text: `The executor's latest word is ${lag} old: it is stalled, or the link is slow.` };
}

function showConnection({ history, status }, trouble, past) {
  if (trouble) showPill("connection", "FAILURE", `✕ ${trouble.word}`);
  else if (status === "connecting") showPill("connection", "", "connecting…");
  else if (!history.live) showPill("connection", "", "file");
  else if (past) showPill("connection", "HALTED", "not live");
  else showPill("connection", "SUCCESS", "● connected");
}

function noticeOf(link, state, { trouble, past, atEnd }) {
  const { history } = link;
  const showing = state && history.live && `Showing ${format.timeOfDay(state.time)}, not live`;
  if (trouble) return { tone: "FAILURE", lines: [showing, trouble.text] };
  if (past) {
    const now = assess(history.latest);
    return { tone: now.tone === "FAILURE" ? now.tone : "HALTED", lines: [showing, `Now ${now.word}. ${now.lines[0]?.text ?? ""}`] };
  }
  if (isReading(link)) {
    const percent = Math.floor(history.parts.at(-1).progress * 100);
    return { tone: "", lines: [`Reading the recording: ${percent}%`, atEnd && "This is its start. Its end is shown once it has been read."] };
  }
  return { tone: "FAILURE", lines: history?.error ? ["The recording goes on, but the rest cannot be read", history.error] : [] };
}

function showNotice({ tone, lines }) {
  const boxes = lines.filter(Boolean).map((text) => box("", text));
  Object.assign(byId("notice"), { hidden: boxes.length === 0, className: tone });
  fill(byId("notice-text"), boxes);
}

function showPill(id, tone, text) {
  Object.assign(byId(id), { hidden: !text, className: `pill ${tone}` });
  fill(byId(id), text);
}
