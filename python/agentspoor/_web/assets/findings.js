// Findings, each drawn as a chain from the person's prompt down to the action.
// A finding is its JSON form, with `replay` added where there is a replay to link to.
"use strict";

const ROLES = {
  did: "In a tool call's input",
  saw: "In a tool call's result",
  said: "In an agent's prose, thinking or brief",
  asked: "In a person's prompt or own command",
  "unknown harness": "In a file of an unknown harness, where any text may be a call",
  context: "In text that the harness added",
  fragment: "In bytes that no longer parse",
};

// What started an agent where no call did, by its link.
const WITHOUT_CALL = { command: "By the person's command", harness: "By the harness; no call did" };

/** The role, unless the file is of a harness whose calls cannot be told from its other text. */
const roleOf = ({ role, harness }) => (!harness && role === "context" ? "unknown harness" : role);
const toneOf = (role) => (role === "unknown harness" ? "fragment" : role);

function drawStep(tone, known, heading, time, ...body) {
  const when = time && h("time", { title: time }, moment(time));
  return h(
    known ? "li" : "li.unknown",
    { "data-tone": tone },
    h("div.bar.wrap", heading, when),
    body,
  );
}

/** The folder that holds a finding's files, so that it is shown only once. */
function folderOf({ path, prompt, trigger, chain, result }) {
  const others = [prompt, trigger, result, ...chain].map((record) => record?.path).filter(Boolean);
  const parts = path.split(/(?<=[\\/])/).slice(0, -1);
  while (!others.every((other) => other.startsWith(parts.join("")))) parts.pop();
  return parts.join("");
}

/** Where a record is; a link into the replay if there is one. */
function drawPlace(finding, { path, line }, address) {
  if (!path) return null;
  const { replay } = finding;
  const text = place(path.slice(folderOf(finding).length), line);
  return replay && address ? h("a.soft", { href: replayLink(replay, address) }, text) : text;
}

function replayLink(replay, address) {
  return `${replay}#${new URLSearchParams(Object.entries(address).filter(([, value]) => value != null))}`;
}

/** The snippet before, in and after the match. A span counts code points, which strings do not. */
function splitSnippet({ snippet, span }) {
  if (!span) return [snippet, "", ""];
  const points = Array.from(snippet);
  return [points.slice(0, span[0]), points.slice(...span), points.slice(span[1])].map((part) =>
    part.join(""),
  );
}

function addressOfFinding(finding) {
  const { agent_id: agent, call_id: call, path, line, type, time } = finding;
  const find = oneLineOf(splitSnippet(finding)[1]);
  if (call && ["call", "result"].includes(type)) return { agent, call, find };
  return line == null ? { agent, type, time, find } : { agent, path, line, find };
}

/** The longest line of a match, since a search box holds only one. */
const oneLineOf = (text) =>
  text.split(/[\r\n]/).reduce((a, b) => (b.length > a.length ? b : a)) || null;

function drawPrompt(finding, folds) {
  const { prompt } = finding;
  if (!prompt) {
    const why =
      finding.trigger || finding.chain.at(-1)?.link === "harness"
        ? "No person's words are known to lead here"
        : "The prompt is not known";
    return drawStep("prompt", false, h("span.soft", why), null);
  }
  const address =
    prompt.line == null
      ? { type: "prompt", time: prompt.time }
      : { line: prompt.line, path: prompt.path };
  const text = folded("div", prompt.text, plain, 4, folds, "prompt");
  return drawStep(
    "prompt",
    true,
    h("strong", "Prompt"),
    prompt.time,
    text,
    prompt.question && h("p.soft.prose", `In answer to: ${prompt.question}`),
    h("p.source", drawPlace(finding, prompt, address)),
  );
}

function drawTrigger(finding, folds) {
  const { trigger } = finding;
  return drawStep(
    "context",
    true,
    [h("strong", "Trigger"), tag(trigger.kind, "other", "A machine wrote this, not a person")],
    trigger.time,
    folded("div", trigger.text, plain, 3, folds, "trigger"),
    h("p.source", drawPlace(finding, trigger)),
  );
}

function drawLink(finding, link) {
  const heading = [
    h("strong", "Spawned"),
    link.agent_type && tag(link.agent_type, "spawn"),
    link.description && h("span.prose", link.description),
    link.agent_id && h("code.soft", link.agent_id),
  ];
  const evidence = [
    link.call_id
      ? [link.tool, link.call_id].filter(Boolean).join(" ")
      : (WITHOUT_CALL[link.link] ?? "The spawning call is not known"),
    link.candidates.length > 0 && `one of ${link.candidates.join(", ")}`,
    link.link && `link: ${link.link}`,
    link.resumed_by && `resumed by ${link.resumed_by}`,
  ]
    .filter(Boolean)
    .join(" · ");
  const source = drawPlace(finding, link, link.agent_id && { agent: link.agent_id });
  return drawStep(
    "spawn",
    Boolean(link.call_id) || link.link in WITHOUT_CALL,
    heading,
    link.time,
    h("p.source", evidence, source && [" · ", source]),
  );
}

function drawAction(finding, folds) {
  const [before, match, after] = splitSnippet(finding);
  const { copies, result, effect } = finding;
  const role = roleOf(finding);
  const heading = [
    h("strong", { title: ROLES[role] }, role[0].toUpperCase() + role.slice(1)),
    finding.tool && tag(finding.tool, finding.kind, finding.canonical_tool),
    effect && tag(effect, effect === "delete" ? "failed" : effect),
    finding.possible
      ? tag("possible", "other", "The call may have changed it without naming it")
      : finding.inferred && tag("inferred", "other", "Read from a shell command"),
    finding.uncertain &&
      tag(
        "uncertain",
        "denied",
        "The evidence does not show which copy or version is the original",
      ),
    finding.field && h("code.soft", finding.field),
    finding.change && tag(finding.change, "other", "What the edit did to the matched text"),
    outcomeBadge(finding),
  ];
  const sources = [
    finding.call_id && `${finding.call_id} · `,
    drawPlace(finding, finding, addressOfFinding(finding)),
    result &&
      role === "did" &&
      (result.path === finding.path && result.line != null
        ? ` · result at line ${result.line}`
        : [" · result in ", drawPlace(finding, result)]),
  ];
  const copied = copies.map((copy) => h("p", place(copy.path, copy.line)));
  return drawStep(
    toneOf(role),
    true,
    heading,
    finding.time,
    finding.target && finding.target !== finding.snippet && h("code.prose", finding.target),
    (!finding.diff || finding.inferred) && h("pre.block", before, match && h("mark", match), after),
    finding.diff && folded("div.block", finding.diff, diff, 16, folds, "diff"),
    ranInstead(finding),
    finding.error && [h("p.source", "Error"), h("pre.block", finding.error)],
    authority(finding),
    h("p.source", sources),
    copies.length > 0 &&
      h("details.source", h("summary", plural(copies.length, "copy", "copies")), copied),
  );
}

function actorOf({ role, agent_id: agent, agent_type: type, session_id: session }) {
  if (role === "asked") return "Person";
  if (agent) return `${type ?? "Subagent"} ${agent}`;
  return session ? "Main agent" : "Agent not known";
}

function drawFinding(finding) {
  const folds = { unfolded: new Set() };
  const { session_id: session, prompt, replay } = finding;
  const isPrompt =
    finding.role === "asked" &&
    (!prompt || (prompt.path === finding.path && prompt.line === finding.line));
  const trigger = !isPrompt && finding.trigger && drawTrigger(finding, folds);
  // A message comes after the spawn of the agent that it resumes.
  const resumes = finding.trigger?.kind === "resume";
  const context = [
    finding.host,
    finding.harness ?? "unknown harness",
    session && `session ${session}`,
    finding.job && `job ${finding.job}`,
    finding.cwd,
  ];
  return h(
    "article.finding",
    { "data-role": finding.role },
    h(
      "header.bar",
      h("strong.clip", actorOf(finding)),
      h("span.soft.grow.prose", context.filter(Boolean).join(" · ")),
      replay &&
        h("a.button", { href: replayLink(replay, addressOfFinding(finding)) }, "Open in replay"),
    ),
    h(
      "ol.chain",
      !isPrompt && drawPrompt(finding, folds),
      !resumes && trigger,
      finding.chain.toReversed().map((link) => drawLink(finding, link)),
      resumes && trigger,
      drawAction(finding, folds),
    ),
    h("footer.source", `Files in ${folderOf(finding)}`),
  );
}

function findingText(finding) {
  const links = finding.chain.flatMap((link) => [link.description, link.agent_id, link.call_id]);
  const causes = [finding.prompt?.text, finding.trigger?.text];
  const earlier = finding.related?.flatMap(findingText) ?? [];
  return [...Object.values(finding), ...causes, ...links, ...earlier].filter(
    (value) => typeof value === "string",
  );
}

const BY_ROLE = {
  noun: "finding",
  groups: Object.fromEntries(
    Object.entries(ROLES).map(([role, title]) => [role, { tone: toneOf(role), title }]),
  ),
  groupOf: roleOf,
  admits: () => true,
  draw: (finding) => [drawFinding(finding)],
};

/**
 * Findings with a chip for each group, drawn a page at a time as the reader scrolls.
 * `kind.draw` gets a finding and the one shown before it.
 */
class FindingList {
  static PAGE = 50;

  constructor(findings, kind = BY_ROLE) {
    Object.assign(this, { findings, kind });
    const counts = tally(findings, kind.groupOf);
    // As in the terminal, harness text is only counted unless there is nothing else.
    this.hidden = new Set(counts.size > 1 ? ["context"] : []);
    const chips = Object.entries(kind.groups)
      .filter(([group]) => counts.has(group))
      .map(([group, { tone, title }]) => {
        const button = chip(group, counts.get(group), tone, !this.hidden.has(group), (on) => {
          this.hidden[on ? "delete" : "add"](group);
          this.refilter();
        });
        return decorate(button, { title });
      });
    const label = `Filter these ${kind.noun}s`;
    const oninput = debounce(() => this.refilter(), 100);
    this.input = h("input", { type: "search", placeholder: label, "aria-label": label, oninput });
    this.count = h("span.soft", { role: "status" });
    this.list = h("div");
    this.more = h("button.button", { onclick: () => this.extend(FindingList.PAGE) });
    this.element = h(
      "section.findings",
      h("div.bar.wrap", chips, this.count, this.input),
      this.list,
      this.more,
    );
    new IntersectionObserver(
      (entries) => entries.at(-1).isIntersecting && this.extend(FindingList.PAGE),
    ).observe(this.more);
    this.refilter();
  }

  refilter() {
    const { noun, groupOf, admits } = this.kind;
    const pattern = literal(this.input.value);
    const fits = (finding) =>
      !pattern || findingText(finding).some((text) => text.search(pattern) >= 0);
    this.shown = this.findings.filter(
      (finding) => !this.hidden.has(groupOf(finding)) && admits(finding) && fits(finding),
    );
    const part = this.shown.length < this.findings.length && `${number(this.shown.length)} of `;
    fill(this.count, part, plural(this.findings.length, noun));
    fill(this.list);
    this.drawn = 0;
    this.extend(FindingList.PAGE);
  }

  extend(count) {
    const { shown } = this;
    for (const end = Math.min(this.drawn + count, shown.length); this.drawn < end; this.drawn++)
      this.list.append(...this.kind.draw(shown[this.drawn], shown[this.drawn - 1]).filter(Boolean));
    const left = shown.length - this.drawn;
    fill(this.more, `Show more (${number(left)} left)`).hidden = !left;
  }
}

/** That there is nothing to show, and how far that can be trusted. */
function miss(what, { complete, unread_stores: unread }, filters, advice) {
  const start = filters ? `${what} with the filters ${filters}` : what;
  const searched = filters ? "everything that they allow" : "everything";
  const but = unread.length ? ", but only for the agents that agentspoor reads" : "";
  return h(
    "p.empty",
    complete
      ? `${start}, and ${searched} was searched${but}.`
      : `${start}, but something could not be searched.`,
    advice,
  );
}

function nothingFound(account, filters, command = "who") {
  if (command !== "blame") return miss("Not found", account, filters);
  const advice = " An agent may still have: blame --possible lists calls that did not name it.";
  return miss("No call was found that changed it", account, filters, advice);
}
