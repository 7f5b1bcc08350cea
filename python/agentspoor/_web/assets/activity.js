// The dashboard's bar chart of sessions over time, stacked by harness.
"use strict";

const HOUR = 3600 * 1000;
const PERIODS = [
  { name: "hour", length: HOUR, floor: (d) => d.setMinutes(0), next: (d) => d.setTime(+d + HOUR) },
  {
    name: "day",
    length: 24 * HOUR,
    floor: (d) => d.setHours(0, 0),
    next: (d) => d.setDate(d.getDate() + 1),
  },
  {
    name: "week",
    length: 7 * 24 * HOUR,
    floor: (d) => d.setHours(-24 * ((d.getDay() + 6) % 7), 0),
    next: (d) => d.setDate(d.getDate() + 7),
  },
  {
    name: "month",
    length: 30 * 24 * HOUR,
    floor: (d) => d.setHours(-24 * (d.getDate() - 1), 0),
    next: (d) => d.setMonth(d.getMonth() + 1),
  },
  ...[1, 10, 100].map((years) => ({
    name: years === 1 ? "year" : `${years} years`,
    length: years * 365 * 24 * HOUR,
    floor: (d) => d.setMonth(0, 1) + d.setHours(0, 0),
    next: (d) => d.setFullYear(d.getFullYear() + years),
  })),
];
const MOST_BARS = 120;

/** `pick(since, until)` gets the first and last day of a bar that is clicked. */
function drawActivity(sessions, seriesOf, pick) {
  const dated = sessions.filter((session) => session.started != null);
  const undated = sessions.length - dated.length;
  const first = dated.reduce((least, { started }) => Math.min(least, started), Infinity);
  const last = dated.reduce((most, { started }) => Math.max(most, started), -Infinity);
  const period =
    PERIODS.find(({ length }) => (last - first) / length < MOST_BARS) ?? PERIODS.at(-1);

  const bars = [];
  const edge = new Date(first);
  edge.setSeconds(0, 0);
  period.floor(edge);
  while (edge <= last)
    bars.push({ start: +edge, end: period.next(edge), total: 0, counts: new Map() });
  for (const { started, harness } of dated) {
    const bar = bars[firstIndex(bars, ({ end }) => end > started)];
    bar.total++;
    bar.counts.set(harness, (bar.counts.get(harness) ?? 0) + 1);
  }

  const peak = Math.max(0, ...bars.map((bar) => bar.total));
  const label = period.name === "hour" ? minute : day;
  const harnesses = [...tally(dated, (session) => session.harness).keys()].sort(
    (a, b) => seriesOf(a) - seriesOf(b),
  );
  const drawBar = ({ start, end, total, counts }) => {
    const present = harnesses.filter((harness) => counts.has(harness));
    const parts = present.map((harness) => {
      const part = h("i", { "data-series": seriesOf(harness) });
      part.style.height = `${(100 * counts.get(harness)) / peak}%`;
      return part;
    });
    const lines = present.map((harness) => `${harness}: ${number(counts.get(harness))}`);
    const title = [`${label(start)}: ${plural(total, "session")}`, ...lines].join("\n");
    return h(
      "button",
      {
        title,
        tabindex: -1,
        disabled: total ? null : "",
        onclick: () => pick(day(start), day(end - 1)),
      },
      parts,
    );
  };
  const every = Math.ceil(bars.length / 8);
  const hasRoom = (index) => index % every === 0 && index + every / 2 < bars.length;
  fill($("activity-heading"), "Sessions started", bars.length > 0 && ` per ${period.name}`);
  fill(
    $("activity-note"),
    peak > 0 && `at most ${number(peak)}`,
    peak > 0 && undated > 0 && " · ",
    undated > 0 && `${number(undated)} without a time`,
  );
  fill(
    $("legend"),
    harnesses.map((harness) => h("span", { "data-series": seriesOf(harness) }, harness)),
  );
  fill($("bars"), bars.map(drawBar));
  fill(
    $("ticks"),
    bars.map((bar, index) => h("span", hasRoom(index) && label(bar.start))),
  );
}
