// The summary that a replay opens with. Each item leads to its event.
"use strict";

const SUMMARY_TONES = { red: "failed", yellow: "denied", green: "ok" };

function drawSummary({ sections, caveats }, replay) {
  const panel = $("summary");
  let rowsByPlace;
  const rowAt = ({ file, line, call }) => {
    if (line == null) return call && replay.conversation.rows.find((row) => row.event.call === call);
    rowsByPlace ??= new Map(
      replay.conversation.rows
        .flatMap((row) => [row.event, ...row.results].map((own) => [`${own.file}:${own.line}`, row]))
        .reverse(),
    );
    return rowsByPlace.get(`${file}:${line}`);
  };
  const drawItem = (item) => {
    const onclick = () => {
      const row = rowAt(item);
      if (!row) return toast(`The record is in ${item.source}.`);
      replay.go(row, { top: true });
    };
    return h(
      "li",
      h(
        item.source ? "button.entry" : "div.entry",
        item.source ? { onclick, title: item.source } : {},
        item.label && tag(item.label, SUMMARY_TONES[item.colour]),
        h(
          "span.words",
          item.text && h("span.recorded", item.text),
          item.note && h(item.text ? "span.soft" : "span", item.text && " · ", item.note),
          item.detail && h("small.clip", item.detail),
        ),
        item.source && h("small.cite", item.line == null ? "" : `line ${item.line}`),
      ),
    );
  };
  const drawSection = ({ heading, items, omitted }) =>
    h(
      "section",
      h("h2", heading),
      h("ul", items.map(drawItem), omitted > 0 && h("li.soft", `and ${number(omitted)} more`)),
    );
  fill($("summary-sections"), sections.map(drawSection));
  fill($("summary-caveats"), caveats.join(" "), " Times here are in UTC.");
  // A link to one event is not for reading about the whole.
  panel.open = !location.hash;
}
