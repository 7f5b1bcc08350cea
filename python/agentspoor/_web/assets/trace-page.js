// Starts a report of `trace`.
"use strict";

{
  const { query, account, filters, revealed, written } = pageData();
  const items = pageItems();
  const calls = items.map((item) => item.call).filter(Boolean);
  const spans = items.filter((item) => !item.call);
  for (const span of spans) {
    span.writers = span.writers.map((index) => calls[index]);
    span.committer = calls[span.committer];
  }
  // Numbered as in the terminal.
  const writers = [...new Set(spans.flatMap((span) => span.writers))];
  writers.forEach((call, index) => (call.label = `[${index + 1}]`));

  const [total, traced] = [linesIn(spans), linesIn(spans.filter(writerOf))];
  const percent = Math.floor((100 * traced) / total);
  const rounded = traced && !percent ? "<1" : percent;
  const share = `${number(traced)} of ${plural(total, "line")} (${rounded}%)`;
  const sessions = plural(tally(writers, (call) => call.session_id).size, "session");
  const unknown = linesIn(spans.filter((span) => span.basis === "none"));
  fill($("title"), h("span.soft", "trace"), " ", query);
  fill(
    $("facts"),
    factRows([
      ["Traced", total && h("strong", share)],
      ["Unknown", unknown && `${number(unknown)}, which does not mean that a person wrote them`],
      ["Writers", writers.length && `${plural(writers.length, "call")} in ${sessions}`],
      ["Searched", accountLine(account)],
      ["In", [...account.hosts, ...account.roots].join(", ")],
      ["Filters", filters],
      ["Written", zoned(written), written],
    ]),
  );
  fill($("notices"), revealNotice(revealed), problemsNotice(account));

  if (spans.length) {
    const view = new TraceView(spans);
    document.addEventListener("keydown", (event) => {
      if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "j" || event.key === "k") view.step(event.key === "j" ? 1 : -1);
      if (event.key !== "/") return;
      event.preventDefault();
      $("search").focus();
    });
    window.addEventListener("beforeprint", () => fill($("paper"), drawWholeTrace(view.feed.items)));
    window.addEventListener("afterprint", () => fill($("paper")));
  } else {
    $("tools").hidden = true;
    fill($("panes"), h("p.empty.grow", "There is no line to trace."));
  }
}
