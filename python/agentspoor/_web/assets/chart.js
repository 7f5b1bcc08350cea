// The time chart: one lane per agent, one tick per event.
"use strict";

/** Maps times to 0..1. A long pause is shortened, or a session resumed next week would be two dots. */
class TimeScale {
  static PAUSE = 5 * 60 * 1000;

  constructor(times) {
    this.times = Float64Array.from(times).sort();
    const gaps = this.times.map((time, index) => (index ? time - this.times[index - 1] : 0));
    const long = gaps.filter((gap) => gap > TimeScale.PAUSE).length;
    const busy = gaps.reduce((sum, gap) => sum + (gap > TimeScale.PAUSE ? 0 : gap), 0);
    const shortened = Math.max(busy / Math.max(40, 4 * long), 1);
    let sum = 0;
    const sums = gaps.map((gap) => (sum += gap > TimeScale.PAUSE ? Math.min(shortened, gap) : gap));
    this.positions = sums.map((value) => (sum ? value / sum : 0));
    this.pauses = [];
    gaps.forEach((gap, index) => {
      if (gap > TimeScale.PAUSE)
        this.pauses.push((this.positions[index - 1] + this.positions[index]) / 2);
    });
  }

  position(time) {
    return this.positions[
      Math.min(
        firstIndex(this.times, (one) => one >= time),
        this.times.length - 1,
      )
    ];
  }
}

class Chart {
  static WIDTH = 2000;
  // Later tones are drawn over earlier ones.
  static TONES = ["other", "message", "shell", "edit", "spawn", "failed", "prompt"];

  constructor(conversation, go) {
    const rows = conversation.rows.filter((row) => row.type !== "agent" && row.type !== "context");
    const timed = rows.filter((row) => row.event.time != null);
    this.timed = timed.length > 0;
    this.keyOf = this.timed ? (row) => row.event.time : (row) => row.index;
    this.scale = new TimeScale((this.timed ? timed : rows).map(this.keyOf));
    this.charted = new Set(this.timed ? timed : rows);
    // The main agent's lane stays on top of the others, and so needs its own.
    this.playheads = [0, 1].map(() => svg("path", { class: "playhead" }));
    this.lanes = new Map(conversation.agents.map((agent) => [agent, this.drawLane(agent, go)]));
    fill($("lanes"), [...this.lanes.values()]);
    this.lanes.get(conversation.main).lastChild.append(this.playheads[0]);
    $("chart").hidden = !rows.length;

    const notes = [
      !this.timed && "In order; no times are recorded",
      this.scale.pauses.length > 0 &&
        `${plural(this.scale.pauses.length, "pause")} over 5 min shortened`,
      this.timed &&
        timed.length < rows.length &&
        `${number(rows.length - timed.length)} without a time`,
    ];
    $("axis-note").title = $("axis-note").textContent = notes.filter(Boolean).join(" · ");
    if (this.timed) new ResizeObserver(() => this.drawAxis()).observe($("axis"));
  }

  x(row) {
    return Math.round(this.scale.position(this.keyOf(row)) * Chart.WIDTH);
  }

  static toneOf({ type, failed, event }) {
    if (failed) return "failed";
    const tone = { call: event.kind, brief: "spawn" }[type] ?? type;
    return { write: "edit", fetch: "shell" }[tone] ?? (Chart.TONES.includes(tone) ? tone : "other");
  }

  drawLane(agent, go) {
    const ticks = agent.own
      .filter((row) => this.charted.has(row))
      .map((row) => ({ row, x: this.x(row) }));
    ticks.sort((a, b) => a.x - b.x);
    const byTone = new Map(Chart.TONES.map((tone) => [tone, new Set()]));
    for (const { row, x } of ticks) byTone.get(Chart.toneOf(row)).add(x);
    const strokes = (xs, top) => Array.from(xs, (x) => `M${x} ${top}V${16 - top}`).join("");
    const nearest = (event) => {
      const { left, width } = track.getBoundingClientRect();
      const x = ((event.clientX - left) / width) * Chart.WIDTH;
      return ticks.reduce(
        (best, tick) => (Math.abs(tick.x - x) < Math.abs(best.x - x) ? tick : best),
        ticks[0],
      )?.row;
    };
    const onclick = (event) => go(nearest(event) ?? agent.header);
    const onpointermove = (event) => (lane.title = inert(Chart.describe(nearest(event))));
    const track = svg(
      "svg",
      { viewBox: `0 0 ${Chart.WIDTH} 16`, preserveAspectRatio: "none", onclick, onpointermove },
      ticks.length > 0 && svg("path", { class: "life", d: `M${ticks[0].x} 8H${ticks.at(-1).x}` }),
      svg("path", {
        class: "pause",
        d: strokes(
          this.scale.pauses.map((at) => Math.round(at * Chart.WIDTH)),
          0,
        ),
      }),
      [...byTone].map(
        ([tone, xs]) =>
          xs.size > 0 &&
          svg("path", { "data-tone": tone, d: strokes(xs, tone === "prompt" ? 1 : 3) }),
      ),
    );
    const name = { title: agent.label, tabindex: -1, onclick: () => go(agent) };
    const lane = h("div.lane", h("button.clip", name, agent.label), track);
    lane.style.setProperty("--depth", Math.min(agent.depth, DEEPEST_RAIL));
    return lane;
  }

  static describe(row) {
    if (!row) return "";
    const { time, summary, text } = row.event;
    return `${time == null ? "" : `${moment(time)}\n`}${toolOf(row) ?? row.type}: ${oneLine(summary ?? text ?? "", 120)}`;
  }

  /** Each label stands at a recorded event, so that none names a time inside a shortened pause. */
  drawAxis() {
    const { times, positions } = this.scale;
    const label =
      day(times[0]) === day(times.at(-1)) ? clock : (time) => minute(time).slice("2000-".length);
    const step = 150 / Math.max($("axis").clientWidth, 150);
    const labels = [];
    let free = 0;
    positions.forEach((position, index) => {
      if (position < free || (index && position > 1 - step)) return;
      free = position + step;
      labels.push(h("span", label(times[index])));
      labels.at(-1).style.left = `${position * 100}%`;
    });
    fill($("axis"), labels, positions.at(-1) > 0 && h("span", label(times.at(-1))));
  }

  point(row) {
    const lane = this.lanes.get(row.agent);
    markHere($("lanes"), lane);
    const known = this.keyOf(row) != null && this.scale.times.length > 0;
    this.playheads[0].setAttribute("d", known ? `M${this.x(row)} 0V16` : "");
    this.playheads[1].setAttribute("d", known ? `M${this.x(row)} -9999V9999` : "");
    lane.lastChild.append(this.playheads[1]);
  }
}
