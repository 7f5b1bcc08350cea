// What went wrong in each session. The counts come after the list, and fill it in as they do.
"use strict";

const MARK_COLUMNS = { failed: "Failed", denied: "Refused", alerts: "Alerts", bypassed: "Bypass" };

class Marks {
  static CHIPS = {
    failed: ["With failures", "failed"],
    denied: ["With refusals", "denied"],
    alerts: ["With alerts", "failed"],
    bypassed: ["Permissions bypassed", "denied"],
  };

  constructor(onChange) {
    Object.assign(this, { onChange, wanted: new Set(), pending: new Set(), sessions: [] });
  }

  /** One count after the other, so that a search always finds a free place. */
  async load(sessions) {
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    this.sessions = sessions;
    this.pending = new Set(Object.keys(MARK_COLUMNS));
    this.problem = null;
    this.draw();
    const counts = { outcomes: ["failed", "denied", "bypassed"], alerts: ["alerts"] };
    for (const [count, columns] of Object.entries(counts)) {
      try {
        const { sessions: found, account } = await ask("api/marks", { count }, { signal });
        for (const session of sessions) {
          // Only a session that was read can be said to have no alerts.
          const none = count === "alerts" && session.failed != null ? { alerts: 0 } : {};
          Object.assign(session, found[session.key] ?? none);
        }
        if (!account.complete) this.problem = "Counts may be low: not everything could be read.";
      } catch (error) {
        if (signal.aborted) return;
        this.problem = `Counting failed: ${error.message}`;
      }
      for (const column of columns) this.pending.delete(column);
      this.draw();
      this.onChange(true);
    }
  }

  draw() {
    const chips = Object.entries(Marks.CHIPS).map(([name, [label, tone]]) => {
      const count = this.sessions.filter((session) => session[name]).length;
      const button = chip(label, count, tone, this.wanted.has(name), (on) => {
        this.wanted[on ? "add" : "delete"](name);
        this.onChange(false);
      });
      if (this.pending.has(name)) fill(button.lastChild, "…");
      return button;
    });
    const state = this.problem ?? (this.pending.size > 0 && "Counting…");
    fill($("marks"), chips, state && h("span.soft", { role: "status" }, state));
  }

  choose(names) {
    this.wanted = new Set(names);
    this.draw();
  }

  get isAwaited() {
    return [...this.wanted].some((name) => this.pending.has(name));
  }

  admits(session) {
    return [...this.wanted].every((name) => session[name]);
  }

  cells(session) {
    const cell = (name) => {
      const value = session[name];
      const attributes = { "data-mark": name };
      if (this.pending.has(name)) return h("span.mark.soft", attributes, "…");
      if (value == null) return h("span.mark.soft", { ...attributes, title: "Not known" }, "?");
      const isMild = name === "denied" || name === "bypassed" || session.level === "medium";
      const tone = isMild && name !== "failed" ? "denied" : "failed";
      const title = name === "alerts" ? `The worst is ${session.level}` : null;
      return h("span.mark", attributes, !!value && tag(value === true ? "yes" : number(value), tone, title));
    };
    return Object.keys(MARK_COLUMNS).map(cell);
  }
}
