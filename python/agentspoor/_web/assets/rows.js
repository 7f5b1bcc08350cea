// How each row of a conversation is drawn. `view` is the Replay that holds the page's state.
"use strict";

const DEEPEST_RAIL = 6;
const ASIDES = { thinking: "thinking", context: "context", fragment: "damaged", result: "result" };

function drawRow(row, view) {
  row.unfolded ??= new Set();
  const seeking = row === view.sought;
  const folds = { pattern: view.pattern, unfolded: row.unfolded, seeking };
  const draw = {
    agent: drawAgent,
    call: drawCall,
    mode: drawModeChange,
    prompt: drawSpeech,
    brief: drawSpeech,
    message: drawSpeech,
  };
  const rails = Array.from({ length: Math.min(hostOf(row).depth, DEEPEST_RAIL) }, () =>
    h("span.rail"),
  );
  return h(
    row === view.current ? "article.row.current" : "article.row",
    { "data-type": row.type, onclick: () => view.select(row) },
    drawTime(row, view),
    rails,
    h("div.body", (draw[row.type] ?? drawAside)(row, view, folds)),
  );
}

function drawTime(row, view) {
  const { time, estimated } = row.event;
  const title = `${time == null ? "No time is recorded" : utc(time)}${estimated ? " (estimated)" : ""}`;
  const onclick = (event) => {
    event.preventDefault();
    view.copyLink(row);
  };
  // Working out an address costs a pass over the agent's rows, so it waits for the pointer.
  const onpointerenter = (event) => (event.currentTarget.href = view.addressOf(row));
  const attributes = {
    href: "#",
    tabindex: -1,
    title: `${title}\nClick to copy a link`,
    onclick,
    onpointerenter,
  };
  return h("a.when", attributes, time == null ? "#" : h("time", estimated && "~", clock(time)));
}

function drawHead(row, view, open, ...parts) {
  const head = h(
    "button.head",
    { "aria-expanded": Boolean(open), onclick: () => view.toggle(row) },
    parts,
  );
  for (const part of head.querySelectorAll(".clip, .tag")) highlight(part, view.pattern);
  return head;
}

function drawSource(row, view) {
  const { event } = row;
  const where = (one) => place(view.files[one.file], one.line);
  const results = row.results.map((one) =>
    one.file === event.file && one.line != null
      ? `result at line ${one.line}`
      : `result in ${where(one)}`,
  );
  const parts = [event.tool, event.call, where(event), ...results];
  return highlight(h("p.source", parts.filter(Boolean).join(" · ")), view.pattern);
}

function drawSpeech(row, view, folds) {
  const { event, agent } = row;
  const names = {
    prompt: `Prompt ${row.ordinal}`,
    brief: row === agent.brief ? "Brief" : "From another agent",
  };
  const speaker = names[row.type] ?? agent.label;
  const typed = row.type === "prompt" || row.open;
  const lines = { prompt: 14, brief: 5, message: 40 }[row.type];
  return h(
    "div.speech",
    { "data-tone": row.type },
    h(
      "div.head",
      h("span.speaker.clip", speaker),
      row.type === "prompt" && event.time != null && h("small", day(event.time)),
      h("button.link", { onclick: () => view.toggle(row) }, row.open ? "Hide source" : "Source"),
    ),
    event.text
      ? folded("div", event.text, typed ? plain : prose, lines, folds, "text")
      : h("p.soft", "No text"),
    row.open && drawSource(row, view),
  );
}

const textless = ({ type, field }) =>
  type === "context" && field
    ? `${field} (bookkeeping, kept only in the transcript)`
    : "No text is recorded";

/** Thinking, harness text, damaged bytes and results without a call: one line until opened. */
function drawAside(row, view, folds) {
  const text = row.event.text ?? "";
  const [box, draw] = row.type === "thinking" ? ["div", prose] : ["div.block", output];
  const preview = text
    ? oneLine(row.type === "thinking" ? text.replaceAll("**", "") : text)
    : textless(row.event);
  return [
    drawHead(
      row,
      view,
      row.open,
      tag(ASIDES[row.type] ?? row.type, row.type),
      h("span.clip.grow.soft", !(row.open && text) && preview),
      outcomeBadge(row.event),
    ),
    row.open &&
      h("div.detail", text && folded(box, text, draw, 40, folds, "text"), drawSource(row, view)),
  ];
}

function drawCall(row, view, folds) {
  const { event, results } = row;
  const took = results.at(-1)?.time - event.time;
  const target = event.summary ?? "";
  const relative = view.folder && target.startsWith(view.folder) && event.kind !== "shell";
  const head = drawHead(
    row,
    view,
    row.open,
    tag(toolOf(row), event.kind, event.tool),
    h(
      event.kind === "spawn" ? "span.clip.grow" : "span.clip.grow.mono",
      relative ? target.slice(view.folder.length) : target,
    ),
    event.diff && drawDiffSize(event.diff),
    took >= 1000 && !event.estimated && h("small", duration(took)),
    outcomeBadge(event),
  );
  const changes = event.diff && folded("div.block", event.diff, diff, 12, folds, "diff");
  const outputs = (lines) =>
    results.map((result, index) =>
      result.text
        ? folded(
            row.failed ? "div.block.error" : "div.block",
            result.text,
            output,
            lines,
            folds,
            index,
          )
        : row.open && h("p.source", "Empty"),
    );
  if (!row.open) {
    const shown = [ranInstead(event), changes, row.failed && outputs(2)].flat().filter(Boolean);
    return [head, shown.length > 0 && h("div.detail", shown)];
  }
  const fields = (event.fields ?? []).map(([name, text], index) => [
    h("dt.mono", name),
    folded("dd", text, output, event.diff ? 3 : 20, folds, `field ${index}`),
  ]);
  return [
    head,
    h(
      "div.detail",
      changes,
      fields.length > 0 && [h("p.label", "Input"), h("dl.block.fields", fields)],
      ranInstead(event),
      h("p.label", results.length ? "Result" : "No result is recorded"),
      outputs(20),
      authority(event),
      drawSource(row, view),
    ),
  ];
}

function drawModeChange(row, view) {
  const head = drawHead(row, view, row.open, h("strong.minus.clip", row.event.text));
  return [head, row.open && h("div.detail", drawSource(row, view))];
}

function drawDiffSize(text) {
  const [added, removed] = [/^\+/gm, /^-/gm].map((sign) => text.match(sign)?.length ?? 0);
  return h(
    "small",
    added > 0 && h("span.plus", `+${number(added)}`),
    removed > 0 && h("span.minus", ` −${number(removed)}`),
  );
}

function drawAgent(row, view) {
  const { agent } = row;
  const candidates = agent.candidates?.length
    ? `It is one of: ${agent.candidates.join(", ")}`
    : null;
  return drawHead(
    row,
    view,
    agent.open,
    h("strong", { title: agent.link && `Joined to its call by: ${agent.link}` }, "Subagent"),
    h(
      "span.clip",
      [agent.type, !agent.spawner && agent.description, agent.id].filter(Boolean).join(" · "),
    ),
    agent.starter && tag(`started by ${agent.starter}`),
    !(agent.spawner || agent.starter) &&
      tag(candidates ? "spawning call ambiguous" : "spawning call not known", "denied", candidates),
    h("span.grow"),
    h(
      "small",
      agent.own.length ? plural(agent.callCount, "call") : "nothing recorded",
      agent.failures > 0 && h("span.minus", ` · ${number(agent.failures)} failed`),
    ),
  );
}

function estimateRow(row) {
  const { text = "", diff: changes } = row.event;
  if (["prompt", "brief", "message"].includes(row.type)) return 56 + Math.min(text.length / 3, 400);
  return changes ? 80 + Math.min(changes.length / 2, 200) : 28;
}
