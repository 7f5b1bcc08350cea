// Starts a report of `who` or `blame`.
"use strict";

{
  const { command, query, account, filters, written } = pageData();
  const findings = pageItems();
  const sessions = tally(findings, (finding) => finding.session_id).size;
  fill($("title"), h("span.soft", command), " ", query);
  fill(
    $("facts"),
    factRows([
      ["Found", `${plural(findings.length, "finding")} in ${plural(sessions, "session")}`],
      ["Searched", accountLine(account)],
      ["In", [...account.hosts, ...account.roots].join(", ")],
      ["Filters", filters],
      ["Written", zoned(written), written],
    ]),
  );
  fill($("notices"), problemsNotice(account));
  const list = findings.length ? new FindingList(findings) : null;
  fill($("results"), list?.element ?? nothingFound(account, filters, command));
  window.addEventListener("beforeprint", () => list?.extend(Infinity));
}
