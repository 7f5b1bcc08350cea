// Starts a report of `who`, `blame` or `hunt`.
"use strict";

const SUMMARY_ROWS = 12;
const actorKey = ({ host, session_id: session, agent_id: agent, harness, path }) =>
  JSON.stringify(session ? [host, harness, session, agent] : [host, path]);
const columnOf = (finding) =>
  finding.role === "did" ? fateOf(finding) : finding.harness ? "mentions" : "may be calls";
const SUMMARY_COLUMNS = {
  ran: FATES.ran.title,
  refused: FATES.refused.title,
  "outcome unknown": FATES["outcome unknown"].title,
  "may be calls": ROLES["unknown harness"],
  mentions: "In a result, a message, a prompt, a person's own command or harness text",
};

/** Each agent with its findings. Those that made calls come first, and then the earliest. */
function byAgent(findings) {
  const calls = (own) => Number(own.some(({ role }) => role === "did"));
  return [...Map.groupBy(findings, actorKey).values()].sort((a, b) => calls(b) - calls(a));
}

/** `onChoose` gets the key of the agent that the reader presses, or null at a second press. */
function drawSummary(findings, onChoose) {
  const totals = tally(findings, columnOf);
  const columns = Object.keys(SUMMARY_COLUMNS).filter(
    (name) => totals.has(name) || name === "ran" || name === "refused",
  );
  const cells = (counts) =>
    columns.map((name) =>
      h(counts.has(name) ? "td.count" : "td.count.soft", number(counts.get(name) ?? 0)),
    );
  const drawRow = (own) => {
    const first = own.find(({ role }) => role === "did") ?? own[0];
    const onclick = () => {
      const chosen = button.ariaPressed !== "true";
      for (const other of body.querySelectorAll("button")) other.ariaPressed = false;
      button.ariaPressed = chosen;
      onChoose(chosen ? actorKey(first) : null);
    };
    const title = "Show only this agent's findings";
    const name = actorOf({ ...first, role: "did" });
    const button = h("button", { onclick, title, "aria-pressed": false }, name);
    const { host, harness, session_id: session, path, prompt, time } = first;
    const where = [host, harness ?? "unknown harness", session ?? baseName(path)];
    return h(
      "tr",
      h("td.prose", button, h("small.soft", where.filter(Boolean).join(" · "))),
      h(
        "td",
        prompt ? h("div.clip", oneLine(prompt.text)) : h("div.soft", "The prompt is not known"),
        time && h("time.soft", { title: time }, moment(time)),
      ),
      cells(tally(own, columnOf)),
    );
  };
  const agents = byAgent(findings);
  const body = h("tbody", agents.slice(0, SUMMARY_ROWS).map(drawRow));
  const onclick = () => {
    for (const own of agents.slice(SUMMARY_ROWS)) body.append(drawRow(own));
    more.remove();
  };
  const more = h("button", { onclick }, `Show ${number(agents.length - SUMMARY_ROWS)} more`);
  const all = h("td", `All ${number(agents.length)} `, agents.length > SUMMARY_ROWS && more);
  return h(
    "table.tally.agents",
    h(
      "thead",
      h(
        "tr",
        ["agent", "first, on this prompt"].map((name) => h("th", name)),
        columns.map((name) => h("th.count", { title: SUMMARY_COLUMNS[name] }, name)),
      ),
    ),
    body,
    agents.length > 1 && h("tfoot", h("tr", all, h("td"), cells(totals))),
  );
}

function summarisedList(findings) {
  let chosen = null;
  const admits = (finding) => !chosen || actorKey(finding) === chosen;
  const list = new FindingList(findings, { ...BY_ROLE, admits });
  list.element.prepend(
    drawSummary(findings, (key) => {
      chosen = key;
      list.refilter();
    }),
  );
  return list;
}

{
  const { command, query, account, filters, written, hunt } = pageData();
  const findings = pageItems();
  const sessions = new Set(findings.map((finding) => finding.session_id).filter(Boolean)).size;
  const found = plural(findings.length, hunt ? `${hunt.only_new ? "new " : ""}alert` : "finding");
  fill($("title"), query ? [h("span.soft", command), " ", query] : command);
  fill(
    $("facts"),
    factRows([
      ["Found", sessions ? `${found} in ${plural(sessions, "session")}` : found],
      ["Searched", accountLine(account)],
      ["In", [...account.hosts, ...account.roots].join(", ")],
      ["Lowest level", hunt?.level],
      ["Rules", hunt?.rules],
      ["Filters", filters],
      ["Written", zoned(written), written],
    ]),
  );
  fill($("notices"), problemsNotice(account));
  if (findings.length) {
    const list = hunt ? alertList(findings, hunt.tally) : summarisedList(findings);
    fill($("results"), list.element);
    window.addEventListener("beforeprint", () => list.extend(Infinity));
  } else if (hunt) fill($("results"), noAlerts(account, filters, hunt.level, hunt.only_new));
  else fill($("results"), nothingFound(account, filters, command));
}
