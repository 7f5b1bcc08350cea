// Starts a replay: its heading, its controls and its keys.
"use strict";

function drawHeading({ session, tokens, account, revealed, back }, { rows }) {
  const times = rows
    .flatMap((row) => [row.event.time, row.results.at(-1)?.time])
    .filter((time) => time != null);
  const [first, last] = [Math.min, Math.max].map((pick) =>
    times.reduce((a, b) => pick(a, b), times[0]),
  );
  const counted = Object.entries(tokens).filter(([, count]) => count > 0);
  const inFull = counted
    .map(([name, count]) => `${name.replaceAll("_", " ")}: ${number(count)}`)
    .join("\n");
  fill($("title"), session.title).title = inert(session.title);
  fill(
    $("facts"),
    factRows([
      ["Harness", [session.harness, session.version].filter(Boolean).join(" ")],
      ["Model", session.models.join(", ")],
      ["Permission mode", session.permission_mode],
      ["Forked from", session.forked_from],
      ["Branch", session.branch],
      ["Folder", session.cwd],
      ["Started", first != null && zoned(first), first != null ? utc(first) : null],
      ["Lasted", last > first && duration(last - first)],
      ["Output tokens", tokens.output > 0 && compact(tokens.output), inFull],
      ["Session", session.id],
    ]),
  );
  fill(
    $("notices"),
    revealNotice(revealed),
    session.bypassed && h("p.notice", "Permissions were bypassed in this session."),
    session.orphan &&
      h("p.notice", "The main transcript of this session is gone. This is what remains."),
    problemsNotice(account),
  );
  fill(
    $("account"),
    "Read ",
    accountLine(account),
    ".",
    !revealed && " Known credentials are masked.",
  );
  if (back) Object.assign($("back"), { href: back, hidden: false });
}

function bindKeys(replay) {
  const only = (test) => replay.passing.filter(test);
  const prompts = (direction) => replay.step(direction, replay.conversation.prompts, { top: true });
  const failures = (direction) =>
    replay.step(
      direction,
      only((row) => row.failed),
    );
  const withRow = (row, action) => row && action.call(replay, row);
  const keys = [
    [["j", "ArrowRight"], "Next event", () => replay.step(1)],
    [["k", "ArrowLeft"], "Previous event", () => replay.step(-1)],
    [["J"], "Next prompt", () => prompts(1)],
    [["K"], "Previous prompt", () => prompts(-1)],
    [["f"], "Next failed or denied call", () => failures(1)],
    [["F"], "Previous failed or denied call", () => failures(-1)],
    [["g"], "First event", () => withRow(replay.shown[0], replay.go)],
    [["G"], "Last event", () => withRow(replay.shown.at(-1), replay.go)],
    [
      ["Enter", "o"],
      "Open or close this event or subagent",
      () => withRow(replay.reading, replay.toggle),
    ],
    [["a"], "Open or close every subagent", () => replay.toggleAgents()],
    [["s"], "Open or close the summary", () => $("summary").toggleAttribute("open")],
    [[" "], "Play or pause", () => replay.togglePlay()],
    [["/"], "Search", () => $("search").select()],
    [["n"], "Next match", () => replay.stepMatch(1)],
    [["N"], "Previous match", () => replay.stepMatch(-1)],
    [["c"], "Copy a link to this event", () => withRow(replay.reading, replay.copyLink)],
    [["t"], "Light or dark", toggleTheme],
    [["?"], "These keys", () => $("keys").showModal()],
  ];
  const shown = { " ": "Space", ArrowRight: "→", ArrowLeft: "←" };
  const describe = ([names, meaning]) => [
    h(
      "dt",
      names.map((name) => h("kbd", shown[name] ?? name)),
    ),
    h("dd", meaning),
  ];
  fill($("key-list"), keys.map(describe));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event) || $("keys").open) return;
    if ([" ", "Enter"].includes(event.key) && event.target.matches("button, a, summary, input"))
      return;
    const key = keys.find(([names]) => names.includes(event.key));
    if (!key) return;
    event.preventDefault();
    key[2]();
  });
  // After a click, Space and Enter belong to the conversation again, not to the button clicked.
  document.addEventListener("click", (event) => {
    if (event.detail && event.target.closest("button") && !$("keys").open)
      $("feed").focus({ preventScroll: true });
  });
}

function bindControls(replay) {
  const clicks = {
    play: () => replay.togglePlay(),
    next: () => replay.step(1),
    previous: () => replay.step(-1),
    help: () => $("keys").showModal(),
    "all-agents": () => replay.toggleAgents(),
    "next-match": () => replay.stepMatch(1),
    "previous-match": () => replay.stepMatch(-1),
    "hidden-matches": () => replay.showHiddenMatches(),
  };
  for (const [id, action] of Object.entries(clicks)) $(id).addEventListener("click", action);

  const search = () => {
    const changed = $("search").value !== (replay.searched ?? "");
    replay.search($("search").value);
    if (changed) replay.seekMatch();
    return changed;
  };
  $("search").addEventListener("input", debounce(search, 150));
  $("search").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !search()) replay.stepMatch(event.shiftKey ? -1 : 1);
    if (event.key !== "Escape") return;
    event.preventDefault();
    $("feed").focus();
  });
  $("feed").addEventListener("wheel", () => replay.timer && replay.setPlaying(false), {
    passive: true,
  });
  window.addEventListener("hashchange", () => replay.followAddress());
}

{
  const data = pageData();
  const replay = new Replay(data, pageItems());
  drawHeading(data, replay.conversation);
  drawSummary(data.summary, replay);
  bindKeys(replay);
  bindControls(replay);
  $("feed").focus();
  replay.followAddress();
}
