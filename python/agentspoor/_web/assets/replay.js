// The state of a replay: what is shown, where the reader is, what is searched, and play.
"use strict";

class Replay {
  constructor(data, events) {
    this.files = data.files;
    this.folder = data.session.cwd && `${data.session.cwd}/`;
    this.conversation = new Conversation(data, events);
    Object.assign(this, {
      current: null,
      sought: null,
      pattern: null,
      matches: null,
      timer: null,
      shown: [],
    });
    const go = (target) =>
      target && (target.own ? this.goToAgent(target) : this.go(target, { top: true }));
    this.chart = new Chart(this.conversation, go);
    this.outline = new Outline(this.conversation, go);
    this.filters = new Filters(this.conversation, () => this.refilter());
    this.feed = new Feed($("feed"), (row) => drawRow(row, this), estimateRow);
    // Browsers limit how often an address may change.
    this.recordAddress = debounce(
      () => history.replaceState(null, "", this.addressOf(this.current)),
      150,
    );
    $("feed").addEventListener("scroll", () => this.point(), { passive: true });
    this.refilter();
  }

  addressOf(row) {
    return addressOf(this.conversation, this.files, row);
  }

  /** The position of a row among those shown, or of the next one that is. */
  positionOf(row) {
    return firstIndex(this.shown, (one) => one.index >= row.index);
  }

  isShown(row) {
    return this.shown[this.positionOf(row)] === row;
  }

  /** The current row while it is in view, or else the first that is. */
  get reading() {
    const position =
      this.current && this.isShown(this.current) ? this.positionOf(this.current) : -1;
    const offset = this.feed.offsetOf(position);
    const inView =
      offset < $("feed").clientHeight && offset + this.feed.peek(position).offsetHeight > 0;
    return inView ? this.current : this.shown[this.feed.top()];
  }

  refilter() {
    const anchor = this.reading;
    this.passing = this.filters.passing(this.matches);
    if (this.filters.narrowed) for (const row of this.passing) row.agent.open = true;
    this.layOut(anchor);
  }

  /** Rebuild the feed, keeping `anchor` where it is on the screen. */
  layOut(anchor) {
    const offset = anchor && this.feed.offsetOf(this.positionOf(anchor));
    const { agents, rows } = this.conversation;
    for (const agent of agents) agent.unfurled = agent.open && (agent.parent?.unfurled ?? true);
    this.shown = this.passing.filter((row) => hostOf(row).unfurled);
    this.feed.setItems(
      this.shown,
      h("p.empty", rows.length ? "The filters hide every event." : "This session has no events."),
    );
    if (anchor && this.shown.length)
      this.feed.place(Math.min(this.positionOf(anchor), this.shown.length - 1), offset ?? 0);
    fill($("all-agents"), agents.every((agent) => agent.open) ? "Close all" : "Open all");
    this.point();
    this.countMatches();
  }

  point() {
    const row = this.reading;
    fill(
      $("position"),
      row && `${number(this.positionOf(row) + 1)} of ${number(this.shown.length)} shown`,
    );
    if (!row) return;
    this.chart.point(row);
    this.outline.point(row);
  }

  select(row) {
    this.current = row;
    $("feed").querySelector(".current")?.classList.remove("current");
    if (this.isShown(row)) this.feed.peek(this.positionOf(row))?.classList.add("current");
    this.recordAddress();
    this.point();
    this.countMatches();
  }

  /** Show a row, whatever hides it. `seek` also unfolds it as far as the searched text. */
  go(row, { top = false, seek = false } = {}) {
    // The reader has moved on, and the conversation needs the room.
    $("summary").open = false;
    if (!this.isShown(row)) {
      if (!this.passing.includes(row)) this.filters.admit([row], this.matches);
      for (let agent = hostOf(row); agent; agent = agent.parent) agent.open = true;
      this.refilter();
    }
    const position = this.positionOf(row);
    if (top) this.feed.place(position, row.type === "prompt" ? 0 : 56);
    else this.feed.reveal(position);
    if (seek) this.unfoldMatch(row, position);
    this.select(row);
  }

  unfoldMatch(row, position) {
    // What a search opened closes again, or typing would leave a trail of open rows.
    if (this.peeked && this.peeked !== row) {
      this.peeked.open = false;
      this.peeked.unfolded.clear();
      if (this.isShown(this.peeked)) this.feed.redraw(this.positionOf(this.peeked));
      this.peeked = null;
    }
    const redraw = () => {
      this.sought = row;
      this.feed.redraw(position);
      this.sought = null;
      return this.feed.peek(position).querySelector(":is(.detail, .speech) mark");
    };
    let mark = redraw();
    if (!mark && !row.open) {
      row.open = true;
      this.peeked = row;
      mark = redraw();
    }
    this.feed.reveal(position);
    const { top, height } = $("feed").getBoundingClientRect();
    const below = mark ? mark.getBoundingClientRect().top - top : 0;
    if (below > height - 48) $("feed").scrollTop += below - height / 2;
  }

  goToAgent(agent) {
    if (!agent.open) {
      agent.open = true;
      this.layOut();
    }
    const row = agent.header ?? this.shown[0];
    if (row) this.go(row, { top: true });
  }

  toggle(row) {
    const focused = $("feed").contains(document.activeElement);
    if (row.type === "agent") {
      row.agent.open = !row.agent.open;
      this.layOut(row);
    } else {
      row.open = !row.open;
      if (row === this.peeked) this.peeked = null;
      this.feed.redraw(this.positionOf(row));
      this.feed.settle();
    }
    if (focused) $("feed").focus({ preventScroll: true });
  }

  toggleAgents() {
    const { agents } = this.conversation;
    const open = !agents.every((agent) => agent.open);
    const anchor = this.reading;
    for (const agent of agents.slice(1)) agent.open = open;
    this.layOut(anchor);
  }

  /** Go to the nearest of `rows` in a direction, and say whether there was one. */
  step(direction, rows = this.shown, options = {}) {
    const from = this.reading;
    if (!from) return false;
    // After scrolling away, the first step forward lands on what is in view.
    const edge = from.index + (direction > 0 && from === this.current ? 1 : 0);
    const row = rows[firstIndex(rows, (one) => one.index >= edge) - (direction < 0 ? 1 : 0)];
    if (row) this.go(row, options);
    return Boolean(row);
  }

  search(text) {
    if (text === (this.searched ?? "")) return;
    this.searched = text;
    this.pattern = literal(text);
    this.matches = text
      ? new Set(this.conversation.rows.filter((row) => rowMatches(row, this.pattern)))
      : null;
    if (!text) $("only-matches").checked = false;
    this.filters.changed();
  }

  get reachableMatches() {
    return this.passing.filter((row) => this.matches?.has(row));
  }

  stepMatch(direction) {
    const rows = this.reachableMatches;
    if (!rows.length || this.step(direction, rows, { seek: true })) return;
    this.go(rows.at(direction > 0 ? 0 : -1), { seek: true });
  }

  /** Stay on the row being read if it matches, or else go on to the next that does. */
  seekMatch() {
    if (this.matches?.has(this.reading)) this.go(this.reading, { seek: true });
    else this.stepMatch(1);
  }

  countMatches() {
    $("found").hidden = !this.matches;
    if (!this.matches) return;
    const rows = this.reachableMatches;
    const at = rows.indexOf(this.current) + 1;
    const hidden = this.matches.size - rows.length;
    fill($("match-count"), at > 0 && `${number(at)} of `, plural(rows.length, "matching event"));
    fill($("hidden-matches"), `Show ${number(hidden)} that the filters hide`).hidden = !hidden;
  }

  showHiddenMatches() {
    this.filters.admit([...this.matches], this.matches);
    this.refilter();
    this.seekMatch();
  }

  setPlaying(playing) {
    clearTimeout(this.timer);
    this.timer = null;
    document.body.classList.toggle("playing", playing);
    fill($("play"), playing ? "Pause" : "Play");
    if (!playing) return;
    if (this.current?.type === "agent" && !this.current.agent.open) this.toggle(this.current);
    if (!this.step(1)) return this.setPlaying(false);
    const spoken = ["prompt", "message"].includes(this.current.type)
      ? (this.current.event.text ?? "")
      : "";
    const dwell = 600 + Math.min(spoken.length * 8, 2400);
    this.timer = setTimeout(() => this.setPlaying(true), dwell / $("speed").value);
  }

  togglePlay() {
    if (!this.timer && this.current && this.current === this.shown.at(-1)) {
      this.current = null;
      this.feed.place(0, 0);
    }
    this.setPlaying(!this.timer);
  }

  async copyLink(row) {
    history.replaceState(null, "", this.addressOf(row));
    try {
      await navigator.clipboard.writeText(location.href);
      toast("Copied a link to this event.");
    } catch {
      toast("The address bar now links to this event.");
    }
  }

  followAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    if (!address.size) return;
    const row = resolve(this.conversation, this.files, address);
    if (address.has("find")) this.search(($("search").value = address.get("find")));
    if (!row) {
      if (address.size === 1 && address.has("find")) return this.seekMatch();
      const agent = this.conversation.byId.get(address.get("agent"));
      if (agent?.header) this.goToAgent(agent);
      return toast("The linked event is not in this replay.");
    }
    if (address.has("find") && !this.matches?.has(row)) {
      toast("The match is in a part of this record that only the transcript has.");
    }
    if (row.type === "agent") return this.goToAgent(row.agent);
    if (!["prompt", "brief", "message"].includes(row.type) && !row.event.diff) row.open = true;
    this.go(row, { top: true, seek: Boolean(this.matches?.has(row)) });
    this.feed.redraw(this.positionOf(row));
  }
}

const hideToast = debounce(() => ($("toast").hidden = true), 4000);

function toast(message) {
  fill($("toast"), message).hidden = false;
  hideToast();
}
