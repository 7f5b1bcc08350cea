// Code with its writers in the margin, and the chains behind a span.
// A span has `lines`, and its `writers` and `committer` are findings with a `label`.
"use strict";

const BASES = {
  exact: { name: "exact", tone: "ok", title: "The call added these lines as they stand" },
  reformatted: {
    name: "reformatted",
    mark: "~",
    tone: "ok",
    title: "The call added these lines, and only their layout has changed since",
  },
  neighbours: {
    name: "by neighbours",
    tone: "ok",
    title: "Too common to tell alone, so they go with the lines around them",
  },
  ambiguous: {
    name: "ambiguous",
    mark: "?",
    tone: "denied",
    title: "Several calls fit these lines equally well",
  },
  none: {
    name: "unknown",
    tone: "other",
    title:
      "No call that added these lines was found. That does not mean that a person wrote them: " +
      "the transcript may be gone or elsewhere, or a program may have made them",
  },
};
const LONGEST_LINE = 2000;
// A long run of lines repeats its margin, so that one is always on the screen.
const MARGIN_EVERY = 24;

const writerOf = ({ writers }) => (writers.length === 1 ? writers[0] : null);

function agentOf({ agent_id: agent, agent_type: type, session_id: session }) {
  if (agent) return type ?? `agent ${agent}`;
  return session ? `${session.slice(0, 8)} main` : "agent not known";
}

/** What the filter looks at besides the code. */
function marginText({ commit, writers }) {
  const about = (call) => [agentOf(call), call.agent_id, call.session_id, call.prompt?.text];
  return [commit, ...writers.flatMap(about)].filter(Boolean);
}

const isSameAnswer = (one, other) =>
  one.commit === other.commit &&
  one.writers.length === other.writers.length &&
  one.writers.every((call, index) => call === other.writers[index]);

/** File headings, lines, and gaps where lines were left out. `nth` counts within one answer. */
function traceRows(lines) {
  const rows = [];
  let before;
  for (const { span, at } of lines) {
    const isNewFile = span.file !== before?.span.file;
    const isApart = !isNewFile && span.start + at !== before.span.start + before.at + 1;
    if (isNewFile) rows.push({ file: span.file });
    else if (isApart) rows.push({});
    const goesOn = !isNewFile && !isApart && isSameAnswer(span, before.span);
    if (goesOn) before.isLast = false;
    before = { span, at, nth: goesOn ? before.nth + 1 : 0, isLast: true };
    rows.push(before);
  }
  return rows;
}

function drawMargin(span) {
  const call = writerOf(span);
  const commit = h("code.soft", { title: span.commit }, span.commit?.slice(0, 8) ?? "no commit");
  if (!call) {
    const labels = span.writers.map((own) => own.label).join(" or ");
    return [commit, h("span.clip.verdict", labels ? `ambiguous: ${labels}` : "unknown")];
  }
  const prompt = call.prompt ? oneLine(call.prompt.text) : "prompt unknown";
  const time = call.time && `${call.time_estimated ? "~" : ""}${minute(call.time)}`;
  return [
    commit,
    h("span.clip", h("span.label", call.label), " ", agentOf(call)),
    h("time.soft.clip", { title: call.time }, time ?? "time unknown"),
    h("span.clip.cause", { title: prompt }, prompt),
  ];
}

/** `view` has `pattern`, the filter to mark, and the `chosen` span; it can `choose` another. */
function drawTraceRow(row, view) {
  const { span, at, nth, isLast } = row;
  if (!span) return row.file ? h("h2.file", row.file) : h("p.skip", "⋮");
  const { tone, mark, title } = BASES[span.basis];
  const text = span.lines[at];
  const isCut = text.length > LONGEST_LINE && !row.isWhole;
  const unfold = (event) => {
    row.isWhole = true;
    event.target.closest(".line").replaceWith(drawTraceRow(row, view));
  };
  const line = h(
    `div.line${nth ? "" : ".opens"}${isLast ? ".closes" : ""}`,
    { "data-tone": tone, onclick: () => view.choose(span) },
    h("div.margin", (!nth || (nth % MARGIN_EVERY === 0 && !isLast)) && drawMargin(span)),
    h("code.number", { title }, mark, span.start + at),
    h(
      "pre",
      highlight(h("span", isCut ? text.slice(0, LONGEST_LINE) : text), view.pattern),
      isCut &&
        h("button.link", { onclick: unfold }, ` Show all ${plural(text.length, "character")}`),
    ),
  );
  return markChoice(line, span, view.chosen);
}

/** A call is kept once, but may have written to several places. A span shows its own. */
function drawWriter(call, span) {
  const snippet = (span.lines.find((line) => line.trim()) ?? "").trim().slice(0, 400);
  return drawFinding({ ...call, snippet, target: span.targets[span.writers.indexOf(call)] });
}

function drawSpanDetail(span) {
  const { file, start, lines, commit, writers, committer } = span;
  const { name, tone, title } = BASES[span.basis];
  const range = lines.length > 1 ? `${start}-${start + lines.length - 1}` : start;
  const role = writers.length > 1 ? "Candidate" : "Written by";
  return [
    h("div.bar.wrap", h("strong.prose", place(file, range)), tag(name, tone)),
    h("p.soft", `${title}.`),
    writers.map((call) => [h("h2", `${role} ${call.label}`), drawWriter(call, span)]),
    h("h2", commit ? "Committed by" : "No commit"),
    commit && h("p.mono.soft.prose", commit),
    committer
      ? drawFinding(committer)
      : h("p.soft", commit ? "No call that made it was found." : "None is known to hold them."),
  ];
}

/** For paper, as in the terminal: all of the code, and then each call's chain once. */
function drawWholeTrace(rows) {
  const spans = rows.map((row) => row.span).filter(Boolean);
  const writers = new Set(spans.flatMap((span) => span.writers));
  const commits = new Map(spans.map((span) => [span.commit, span.committer]));
  return [
    rows.map((row) => drawTraceRow({ ...row, isWhole: true }, {})),
    [...writers].map((call) => [h("h2", call.label), drawFinding(call)]),
    [...commits]
      .filter(([, call]) => call)
      .map(([commit, call]) => [h("h2", `${commit.slice(0, 8)} committed by`), drawFinding(call)]),
  ];
}

/** Marks the chosen lines, and more faintly the others that their call wrote. */
function markChoice(element, span, chosen) {
  if (!span || !chosen) return element;
  element.classList.toggle("chosen", span === chosen);
  element.classList.toggle("related", chosen.writers.includes(writerOf(span)));
  return element;
}
