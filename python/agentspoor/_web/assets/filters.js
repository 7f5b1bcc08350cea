// Which rows of a conversation are shown.
"use strict";

class Filters {
  static GROUPS = {
    prompt: "Prompts",
    message: "Messages",
    thinking: "Thinking",
    call: "Tools",
    context: "Context",
    mode: "Mode changes",
    fragment: "Damaged",
  };

  static groupOf = (row) => ({ brief: "message", result: "call" })[row.type] ?? row.type;

  constructor(conversation, onChange) {
    Object.assign(this, {
      conversation,
      onChange,
      counts: tally(conversation.rows, Filters.groupOf),
    });
    this.failures = conversation.rows.filter((row) => row.failed).length;
    const tools = tally(conversation.rows, toolOf);
    fillSelect($("tool"), "Any tool", tools);
    $("tool").hidden = tools.size === 0;
    for (const id of ["tool", "only-matches"])
      $(id).addEventListener("change", () => this.changed());
    $("reset").addEventListener("click", () => {
      this.reset();
      this.changed();
    });
    this.reset();
  }

  reset(hidden = ["context"]) {
    this.hidden = new Set(hidden);
    this.onlyFailed = $("only-matches").checked = false;
    $("tool").value = "";
    this.draw();
  }

  draw() {
    const groups = Object.entries(Filters.GROUPS).filter(([group]) => this.counts.has(group));
    const chips = groups.map(([group, label]) =>
      chip(
        label,
        this.counts.get(group),
        group === "call" ? "shell" : group,
        !this.hidden.has(group),
        (on) => {
          this.hidden[on ? "delete" : "add"](group);
          this.changed();
        },
      ),
    );
    const failed = chip("Only failed", this.failures, "failed", this.onlyFailed, (on) => {
      this.onlyFailed = on;
      this.changed();
    });
    fill($("chips"), chips, this.failures > 0 && failed);
    $("reset").hidden = this.untouched;
  }

  changed() {
    $("reset").hidden = this.untouched;
    this.onChange();
  }

  get untouched() {
    return !this.narrowed && [...this.hidden].join() === "context";
  }

  /** Whether a few rows are being picked out, rather than kinds of row left out. */
  get narrowed() {
    return this.onlyFailed || $("tool").value !== "" || $("only-matches").checked;
  }

  /** A test for rows. `matches` is the set that the search found, or null without a search. */
  test(matches) {
    const tool = $("tool").value;
    const only = $("only-matches").checked && matches;
    return (row) =>
      !this.hidden.has(Filters.groupOf(row)) &&
      (!this.onlyFailed || row.failed) &&
      (!tool || toolOf(row) === tool) &&
      (!only || only.has(row));
  }

  /** Loosen the filters until `rows` pass. */
  admit(rows, matches) {
    for (const row of rows) this.hidden.delete(Filters.groupOf(row));
    if (rows.every(this.test(matches))) this.draw();
    else this.reset(this.hidden);
  }

  /** The rows that pass, under the headers of their agents, whether those are open or not. */
  passing(matches) {
    const passes = this.test(matches);
    const { rows } = this.conversation;
    const wanted = new Set();
    for (const row of this.narrowed ? rows.filter(passes) : []) {
      for (let agent = row.agent; agent && !wanted.has(agent); agent = agent.parent)
        wanted.add(agent);
    }
    const everyAgent = !this.narrowed;
    return rows.filter((row) =>
      row.type === "agent" ? everyAgent || wanted.has(row.agent) : passes(row),
    );
  }
}
