// The dashboard: every session with filters, a search box that runs `who`, and `hunt`'s alerts.
"use strict";

const TOKEN = new URLSearchParams(location.search).get("token");
const route = (path, parameters) =>
  `${path}?${new URLSearchParams({ token: TOKEN, ...parameters })}`;

async function ask(path, parameters, options) {
  const response = await fetch(route(path, parameters), options).catch((error) => {
    throw error.name === "AbortError"
      ? error
      : new Error("The dashboard does not answer. Is its command still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const COLUMNS = {
  title: "Session",
  harness: "Harness",
  cwd: "Folder",
  agents: "Agent files",
  ...MARK_COLUMNS,
  started: "Started",
  updated: "Last active",
};
const FILTERS = ["filter", "harness", "cwd", "since", "until"];
const FIRST_FINDINGS = 1000;

class Dashboard {
  constructor({ revealed, filters }) {
    Object.assign(this, {
      revealed,
      startedWith: filters,
      sessions: [],
      series: new Map(),
      order: ["updated", -1],
      query: null,
    });
    this.marks = new Marks((isNews) => (isNews ? this.takeMarks() : this.refilter()));
    this.feed = new Feed(
      $("feed"),
      (session) => this.drawSession(session),
      () => 48,
    );
  }

  async load(refresh) {
    $("refresh").disabled = true;
    if (!this.sessions.length) this.feed.setItems([], h("p.empty", "Reading sessions…"));
    try {
      const { sessions, account, read } = await ask("api/sessions", refresh ? { refresh: 1 } : {});
      this.sessions = sessions;
      const harnesses = tally(sessions, (session) => session.harness);
      const folders = tally(sessions, (session) => session.cwd);
      this.series = new Map(
        [...harnesses].sort((a, b) => b[1] - a[1]).map(([name], index) => [name, index]),
      );
      fillSelect($("harness"), "Any harness", harnesses);
      fillSelect($("cwd"), "Any folder", folders);
      fill(
        $("facts"),
        factRows([
          ["Sessions", number(sessions.length)],
          ["Folders", number(folders.size)],
          ["Read", accountLine(account)],
          ["Filters", this.startedWith],
          ["As of", zoned(read), read],
        ]),
      );
      fill($("notices"), revealNotice(this.revealed), problemsNotice(account));
      this.marks.load(sessions);
      this.sort();
    } catch (error) {
      fill($("notices"), h("p.notice", { role: "alert" }, error.message));
      if (!this.sessions.length) this.feed.setItems([]);
    }
    $("refresh").disabled = false;
  }

  /** New counts must not move a reader who has begun to scroll. */
  takeMarks() {
    const { scrollTop } = $("feed");
    this.sort();
    $("feed").scrollTop = scrollTop;
  }

  drawSession(session) {
    const { title, id, cwd, branch, model, started, updated } = session;
    const notes = [
      id,
      model,
      session.orphan && "main transcript gone",
      session.expired && "transcript expired",
    ];
    const when = (time) =>
      time == null ? h("span") : h("time", { title: utc(time) }, minute(time));
    return h(
      "a.session",
      { href: route("replay", { session: session.key }) },
      h(
        "div",
        h(title ? "p.name.clip" : "p.name.clip.soft", { title }, title ?? "Untitled"),
        h("small.clip", notes.filter(Boolean).join(" · ")),
      ),
      h("span.tag", { "data-series": this.series.get(session.harness) }, session.harness),
      h("div", { title: cwd }, h("p.clip", cwd && baseName(cwd)), h("small.clip", branch)),
      h("span", session.agents > 0 && number(session.agents)),
      this.marks.cells(session),
      when(started),
      when(updated),
    );
  }

  sort() {
    const [column, direction] = this.order;
    const keyOf = (session) => {
      const value = column === "updated" ? (session.updated ?? session.started) : session[column];
      return typeof value === "string" ? value.toLowerCase() : value;
    };
    // What is not known comes last, in either direction.
    const compare = ([a], [b]) => (a == null) - (b == null) || direction * ((a > b) - (a < b));
    this.sessions = this.sessions
      .map((session) => [keyOf(session), session])
      .sort(compare)
      .map(([, session]) => session);
    fill(
      $("columns"),
      Object.entries(COLUMNS).map(([name, label]) => {
        const onclick = () => {
          this.order = [
            name,
            name === column ? -direction : ["title", "harness", "cwd"].includes(name) ? 1 : -1,
          ];
          this.sort();
        };
        return h("button", { onclick, "data-order": name === column ? direction : null }, label);
      }),
    );
    this.refilter();
  }

  /** The chosen days as times, in the reader's zone. */
  get span() {
    const at = (id, time) => ($(id).value && new Date(`${$(id).value}T${time}`).getTime()) || null;
    return [at("since", "00:00"), at("until", "23:59:59.999")];
  }

  refilter() {
    const words = $("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
    const [harness, cwd] = [$("harness").value, $("cwd").value];
    const [since, until] = this.span;
    const textOf = (s) =>
      (s.text ??= [s.title, s.id, s.cwd, s.branch, s.model, s.harness].join("\n").toLowerCase());
    const within = (folder = "") =>
      folder === cwd || (folder.startsWith(cwd) && /[\\/]/.test(folder[cwd.length]));
    const shown = this.sessions.filter(
      (s) =>
        (!harness || s.harness === harness) &&
        (!cwd || within(s.cwd)) &&
        !(since && (s.updated ?? s.started) < since) &&
        !(until && s.started > until) &&
        this.marks.admits(s) &&
        words.every((word) => textOf(s).includes(word)),
    );
    this.feed.setItems(
      shown,
      h(
        "p.empty",
        this.marks.isAwaited
          ? "Counting…"
          : this.sessions.length
            ? "No session fits these filters."
            : "No sessions were found.",
      ),
    );
    drawActivity(
      shown,
      (name) => this.series.get(name),
      (first, last) => {
        [$("since").value, $("until").value] = [first, last];
        this.filtersChanged();
      },
    );
    const part = shown.length < this.sessions.length && `${number(shown.length)} of `;
    fill($("count"), part, plural(this.sessions.length, "session"));
    $("reset").hidden = FILTERS.every((id) => !$(id).value) && !this.marks.wanted.size;
  }

  filtersChanged() {
    this.refilter();
    if (this.query) this.search(this.query);
  }

  /** Run `who` for a `text` or `hunt` for a `level`, or with null go back to the sessions. */
  async search(query, limit = FIRST_FINDINGS) {
    this.query = query;
    this.request?.abort();
    for (const id of ["sessions", "notices", "activity", "filter", "count"])
      $(id).hidden = Boolean(query);
    for (const id of ["results", "close-findings"]) $(id).hidden = !query;
    const isHunt = Boolean(query?.level);
    $("level").hidden = !isHunt;
    $("alerts").ariaPressed = isHunt;
    if (!query) return;
    this.request = new AbortController();
    const [since, until] = this.span.map((time) => time && utc(time));
    const filters = {
      harness: $("harness").value || null,
      cwd: $("cwd").value || null,
      since,
      until,
    };
    const body = JSON.stringify({ ...query, ...filters, limit });
    fill($("results"), h("p.empty", "Searching…"));
    try {
      const headers = { "Content-Type": "application/json" };
      const options = { method: "POST", headers, body, signal: this.request.signal };
      this.drawFindings(await ask(isHunt ? "api/alerts" : "api/who", {}, options), limit);
    } catch (error) {
      if (error.name !== "AbortError")
        fill($("results"), h("p.empty.problem", { role: "alert" }, error.message));
    }
  }

  drawFindings({ findings, more, full, account, filters, tally: rows }, limit) {
    for (const finding of findings) {
      // A sequence lies within one session.
      for (const step of [finding, ...(finding.related ?? [])])
        step.replay = finding.key && route("replay", { session: finding.key });
    }
    const { level } = this.query;
    const count = number(findings.length);
    const onclick = () => this.search(this.query, limit * 10);
    const list = () => (level ? alertList(findings, rows) : new FindingList(findings)).element;
    const none = () => (level ? noAlerts(account, filters, level) : nothingFound(account, filters));
    fill(
      $("results"),
      problemsNotice(account),
      more &&
        h(
          "p.notice",
          level
            ? `The table counts all ${number(totalOf(rows))} alerts; the list has the ${count} most severe. `
            : `These are the first ${count} findings, and there are more. `,
          full
            ? `Narrow the search, or run agentspoor ${level ? "hunt" : "who"}, to see the rest.`
            : h("button.link", { onclick }, `Load up to ${number(limit * 10)}`),
        ),
      findings.length ? list() : none(),
      h("p.empty", "Searched ", accountLine(account), "."),
    );
  }

  // The state stays with the tab and out of the address, since a search may be for a secret.
  save() {
    const filters = FILTERS.map((id) => $(id).value);
    const marks = [...this.marks.wanted];
    const state = { filters, marks, order: this.order, query: this.query, top: this.feed.top() };
    sessionStorage.setItem(TOKEN, JSON.stringify(state));
  }

  restore({ filters, marks, order, query, top }) {
    this.marks.choose(marks);
    FILTERS.forEach((id, index) => ($(id).value = filters[index]));
    this.order = order;
    this.sort();
    if (this.feed.items[top] && top > 0) this.feed.place(top, 0);
    if (!query) return;
    if (query.level) $("level").value = query.level;
    else {
      $("text").value = query.text;
      [$("regex").checked, $("ignore-case").checked] = [query.regex, query.ignore_case];
    }
    this.search(query);
  }
}

{
  const dashboard = new Dashboard(pageData());
  const saved = JSON.parse(sessionStorage.getItem(TOKEN));
  const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  dashboard.load(reloaded).then(() => {
    if (saved && !dashboard.query) dashboard.restore(saved);
    window.addEventListener("pagehide", () => dashboard.save());
  });

  for (const id of FILTERS) $(id).addEventListener("input", () => dashboard.filtersChanged());
  $("reset").addEventListener("click", () => {
    for (const id of FILTERS) $(id).value = "";
    dashboard.marks.choose([]);
    dashboard.filtersChanged();
  });
  $("refresh").addEventListener("click", () =>
    dashboard.load(true).then(() => dashboard.search(dashboard.query)),
  );
  $("close-findings").addEventListener("click", () => dashboard.search(null));
  const hunt = () => dashboard.search({ level: $("level").value });
  $("alerts").addEventListener("click", () =>
    dashboard.query?.level ? dashboard.search(null) : hunt(),
  );
  $("level").addEventListener("input", hunt);
  $("text").addEventListener("input", () => {
    if (!$("text").value && dashboard.query?.text) dashboard.search(null);
  });
  $("who").addEventListener("submit", (event) => {
    event.preventDefault();
    const query = {
      text: $("text").value,
      regex: $("regex").checked,
      ignore_case: $("ignore-case").checked,
    };
    dashboard.search(query.text ? query : null);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event)) return;
    event.preventDefault();
    $("text").select();
  });
}
