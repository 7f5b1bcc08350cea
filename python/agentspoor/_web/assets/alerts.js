// The alerts of `hunt`: a table by level and rule, then each alert as a finding with a heading.
"use strict";

// What came of a call. A failed one ran, and may have had effects.
const FATES = {
  ran: { outcomes: ["ok", "failed"], tone: "shell", title: "The call ran, even if it failed" },
  refused: { outcomes: ["denied"], tone: "denied", title: "The call never ran" },
  "outcome unknown": { outcomes: ["unknown"], title: "The call may have run" },
  "not a call": { outcomes: ["none"], tone: "prompt", title: "A prompt, a message or other text" },
};
const fateOf = ({ outcome }) =>
  Object.keys(FATES).find((fate) => FATES[fate].outcomes.includes(outcome ?? "none"));

// A call in doubt stays among those that ran, where its level decides how soon it is seen.
const PARTS = ["Ran, or may have", "Refused: these never ran", "Not calls"];
const partOf = ({ outcome }) => (outcome === "denied" ? 1 : outcome ? 0 : 2);

const levelTag = (level) => h("span.tag.level", { "data-level": level }, level);
const countOf = ({ outcomes }, fate) =>
  FATES[fate].outcomes.reduce((sum, outcome) => sum + (outcomes[outcome] ?? 0), 0);
const totalOf = (rows, fates = Object.keys(FATES)) =>
  rows.flatMap((row) => fates.map((fate) => countOf(row, fate))).reduce((a, b) => a + b, 0);

/** `onChoose` gets the row that the reader presses, or null when it is pressed again. */
function drawTally(rows, onChoose) {
  const fates = Object.keys(FATES).filter((fate) => fate !== "not a call" || totalOf(rows, [fate]));
  const cell = (count) => h(count ? "td.count" : "td.count.soft", number(count));
  const drawRow = (row) => {
    const onclick = () => {
      const chosen = button.ariaPressed !== "true";
      for (const other of table.querySelectorAll("button")) other.ariaPressed = false;
      button.ariaPressed = chosen;
      onChoose(chosen ? row : null);
    };
    const title = "Show only this rule's alerts";
    const button = h("button", { onclick, title, "aria-pressed": false }, row.title);
    return h(
      "tr",
      h("td", levelTag(row.level)),
      h("td.prose", button, " ", h("code.soft", row.rule)),
      h("td.soft", row.category),
      fates.map((fate) => cell(countOf(row, fate))),
    );
  };
  const totals = fates.map((fate) => cell(totalOf(rows, [fate])));
  const table = h(
    "table.tally",
    h(
      "thead",
      h(
        "tr",
        ["level", "rule", "category"].map((name) => h("th", name)),
        fates.map((fate) => h("th.count", { title: FATES[fate].title }, fate)),
      ),
    ),
    h("tbody", rows.map(drawRow)),
    rows.length > 1 && h("tfoot", h("tr", h("td", "All"), h("td"), h("td"), totals)),
  );
  return table;
}

/** One line, which opens to the step's own chain. */
function drawEarlierStep(step) {
  const summary = h(
    "summary",
    h(
      "span.bar.wrap",
      h("strong", actorOf(step)),
      step.tool && tag(step.tool, step.kind, step.canonical_tool),
      h("code.prose", oneLine(step.snippet)),
      outcomeBadge(step),
      step.time && h("time", { title: step.time }, moment(step.time)),
    ),
  );
  const ontoggle = () => details.childElementCount === 1 && details.append(drawFinding(step));
  const details = h("details", { ontoggle }, summary);
  return details;
}

function drawAlert(alert) {
  const card = decorate(drawFinding(alert), { "data-level": alert.level });
  card.classList.add("alert");
  card.prepend(
    h(
      "header.bar.wrap.rule",
      levelTag(alert.level),
      h("h3.prose", alert.title),
      alert.update && tag("update", "other", "Reported before, when its call had no result yet"),
      h("span.grow"),
      alert.category && tag(alert.category),
      h("code.soft.prose", { title: `Alert ${alert.alert_id}` }, alert.rule),
    ),
  );
  if (alert.related.length)
    card.append(h("section.earlier", h("h2", "Earlier steps"), alert.related.map(drawEarlierStep)));
  return card;
}

/** `rows` count every alert, though `alerts` may be only the first. */
function alertList(alerts, rows) {
  let chosen = null;
  const list = new FindingList(
    alerts.toSorted((a, b) => partOf(a) - partOf(b)),
    {
      noun: "alert",
      groups: FATES,
      groupOf: fateOf,
      admits: (alert) => !chosen || (alert.rule === chosen.rule && alert.level === chosen.level),
      draw: (alert, before) => [
        (!before || partOf(before) !== partOf(alert)) && h("h2.part", PARTS[partOf(alert)]),
        drawAlert(alert),
      ],
    },
  );
  list.element.prepend(
    drawTally(rows, (row) => {
      chosen = row;
      list.refilter();
    }),
  );
  return list;
}

function noAlerts(account, filters, level, onlyNew) {
  const what = `No ${onlyNew ? "new " : ""}alerts at level ${level}`;
  return miss(level === "critical" ? what : `${what} or above`, account, filters);
}
