// A session in reading order: each result with its call, each subagent under the call that spawned it.
"use strict";

class Conversation {
  constructor(data, events) {
    this.main = Conversation.agent({ id: null });
    this.main.open = true;
    this.byId = new Map([
      [null, this.main],
      ...data.agents.map((a) => [a.id, Conversation.agent(a)]),
    ]);
    for (const event of events) this.add(event);
    for (const agent of this.byId.values()) {
      Conversation.joinEarlyResults(agent);
      Conversation.countFailures(agent);
      if (agent !== this.main) this.attach(agent);
    }

    /** Every row and every agent, depth first. */
    this.rows = [];
    this.agents = [];
    const startOf = (agent) =>
      agent.own.find((row) => row.event.time)?.event.time ?? Number.MAX_VALUE;
    this.main.strays.sort((a, b) => startOf(a) - startOf(b));
    this.unroll(this.main);
    // Agents that name each other as parent hang from nothing.
    for (const agent of this.byId.values()) {
      if (agent.depth === undefined)
        this.unroll(Object.assign(agent, { parent: this.main, spawner: null }));
    }
    this.prompts = this.rows.filter((row) => row.type === "prompt");
    this.prompts.forEach((row, index) => (row.ordinal = index + 1));
    if (!this.main.own.length) for (const agent of this.main.strays) agent.open = true;
  }

  static agent(known) {
    const label =
      known.id === null
        ? "Main agent"
        : known.description || [known.type, known.id].filter(Boolean).join(" ");
    return {
      ...known,
      label: oneLine(label),
      own: [],
      calls: new Map(),
      strays: [],
      open: false,
      callCount: 0,
      failures: 0,
    };
  }

  add(event) {
    const id = event.agent ?? null;
    if (!this.byId.has(id)) this.byId.set(id, Conversation.agent({ id }));
    const agent = this.byId.get(id);
    if (event.mode_change) {
      const mark = { ...event, type: "mode", text: event.mode_change, call: null, outcome: null };
      agent.own.push({ type: "mode", event: mark, agent, results: [], spawned: [] });
    }
    const call = event.type === "result" && agent.calls.get(event.call);
    if (call) return call.results.push(event);
    const row = { type: event.type, event, agent, results: [], spawned: [] };
    agent.callCount += event.type === "call";
    agent.own.push(row);
    if (event.type === "brief" && agent !== this.main) agent.brief ??= row;
    if (event.type === "call" && event.call) agent.calls.set(event.call, row);
  }

  /** A harness sometimes writes a result a line or two before its call. */
  static joinEarlyResults(agent) {
    agent.own = agent.own.filter((row) => {
      const call = row.type === "result" && agent.calls.get(row.event.call);
      if (!call) return true;
      call.results.unshift(row.event);
      const { outcome, outcome_reason, exit_code } = row.event;
      if (call.event.outcome === "unknown")
        Object.assign(call.event, { outcome, outcome_reason, exit_code });
      return false;
    });
  }

  static countFailures(agent) {
    for (const row of agent.own) {
      row.failed = row.event.outcome === "failed" || row.event.outcome === "denied";
      agent.failures += row.failed;
    }
  }

  /** An agent whose spawning call is not known goes to the end, and never beside a likely call. */
  attach(agent) {
    agent.parent = this.byId.get(agent.parent_id ?? null) ?? this.main;
    agent.spawner = agent.parent.calls.get(agent.call) ?? null;
    agent.starter = { harness: "the harness", command: "a slash command" }[agent.link];
    (agent.spawner?.spawned ?? agent.parent.strays).push(agent);
  }

  /** Uses its own stack, because agents can nest deeper than calls can. */
  unroll(root) {
    const pending = [root];
    while (pending.length) {
      const next = pending.pop();
      if (next.event) {
        next.index = this.rows.push(next) - 1;
      } else if (next.depth === undefined) {
        next.depth = next.parent ? next.parent.depth + 1 : 0;
        this.agents.push(next);
        if (next.parent) {
          const event = { time: next.own.find((row) => row.event.time)?.event.time };
          next.header = { type: "agent", event, agent: next, results: [], index: this.rows.length };
          this.rows.push(next.header);
        }
        const inside = [...next.own.flatMap((row) => [row, ...row.spawned]), ...next.strays];
        for (const item of inside.reverse()) pending.push(item);
      }
    }
  }
}

/** The agent in whose part of the conversation a row stands: a subagent's header is in its parent's. */
const hostOf = (row) => (row.type === "agent" ? row.agent.parent : row.agent);
const toolOf = (row) => (row.type === "call" ? (row.event.name ?? row.event.tool ?? "call") : null);

function rowMatches(row, pattern) {
  const has = (text) => text != null && text.search(pattern) >= 0;
  const { event, agent } = row;
  if (row.type === "agent") return has(agent.id) || has(agent.type);
  return (
    [event.text, event.diff, event.tool, event.name, event.call].some(has) ||
    Boolean(event.fields?.some(([, text]) => has(text))) ||
    row.results.some((result) => has(result.text))
  );
}
