// The state of a trace page: its filters, and the span whose chains are shown.
"use strict";

const linesIn = (spans) => spans.reduce((sum, span) => sum + span.lines.length, 0);

class TraceView {
  constructor(spans) {
    this.spans = spans;
    this.hidden = new Set();
    this.feed = new Feed(
      $("code"),
      (row) => drawTraceRow(row, this),
      (row) => (row.file ? 34 : 20),
    );
    const chips = Object.entries(BASES).map(([basis, { name, tone, title }]) => {
      const count = linesIn(spans.filter((span) => span.basis === basis));
      const onToggle = (on) => {
        this.hidden[on ? "delete" : "add"](basis);
        this.refilter();
      };
      return count > 0 && decorate(chip(name, count, tone, true, onToggle), { title });
    });
    fill($("bases"), chips);
    const files = new Map();
    for (const { file, lines } of spans) files.set(file, (files.get(file) ?? 0) + lines.length);
    fillSelect($("file"), "All files", files);
    $("file").hidden = files.size < 2;
    $("file").addEventListener("change", () => this.refilter());
    $("code").addEventListener("scroll", () => this.nameFileInView(), { passive: true });
    $("search").addEventListener(
      "input",
      debounce(() => this.refilter(), 100),
    );
    this.refilter();
    this.choose(spans.find((span) => span.writers.length) ?? spans[0]);
  }

  refilter() {
    const pattern = (this.pattern = literal($("search").value));
    const fits = (text) => !pattern || text.search(pattern) >= 0;
    const file = $("file").value;
    const lines = [];
    for (const span of this.spans) {
      if (this.hidden.has(span.basis) || (file && span.file !== file)) continue;
      const isWhole = !pattern || marginText(span).some(fits);
      span.lines.forEach((text, at) => (isWhole || fits(text)) && lines.push({ span, at }));
    }
    const total = linesIn(this.spans);
    fill($("count"), lines.length < total && `${number(lines.length)} of `, plural(total, "line"));
    this.feed.setItems(traceRows(lines), h("p.empty", "No line fits these filters."));
  }

  choose(span) {
    if (span === this.chosen) return;
    this.chosen = span;
    fill($("detail"), drawSpanDetail(span)).scrollTop = 0;
    // Drawing the rows again would drop the text that the reader has just selected.
    for (const { element, items } of this.feed.mounted)
      items.forEach((row, index) => markChoice(element.children[index], row.span, span));
  }

  /** Go to the next line at which the answer changes, or the one before. */
  step(direction) {
    const { items } = this.feed;
    let index = items.findIndex((row) => row.span === this.chosen);
    if (index >= 0) index -= items[index].nth;
    // A filter can break one span into several runs.
    do index += direction;
    while (items[index] && (items[index].nth !== 0 || items[index].span === this.chosen));
    if (!items[index]) return;
    this.choose(items[index].span);
    this.feed.reveal(index);
  }

  /** A file's heading scrolls away long before its lines do. */
  nameFileInView() {
    const { items } = this.feed;
    const top = this.feed.top();
    fill($("where"), items[top]?.file ? null : (items[top]?.span ?? items[top + 1]?.span)?.file);
  }
}
