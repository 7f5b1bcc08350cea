// Starts a report of `who`, `blame` or `hunt`.
"use strict";

{
  const { command, query, account, filters, written, hunt } = pageData();
  const findings = pageItems();
  const sessions = tally(findings, (finding) => finding.session_id).size;
  const found = plural(findings.length, hunt ? `${hunt.only_new ? "new " : ""}alert` : "finding");
  fill($("title"), query ? [h("span.soft", command), " ", query] : command);
  fill(
    $("facts"),
    factRows([
      ["Found", `${found} in ${plural(sessions, "session")}`],
      ["Searched", accountLine(account)],
      ["In", [...account.hosts, ...account.roots].join(", ")],
      ["Lowest level", hunt?.level],
      ["Rules", hunt?.rules],
      ["Filters", filters],
      ["Written", zoned(written), written],
    ]),
  );
  fill($("notices"), problemsNotice(account));
  if (findings.length) {
    const list = hunt ? alertList(findings, hunt.tally) : new FindingList(findings);
    fill($("results"), list.element);
    window.addEventListener("beforeprint", () => list.extend(Infinity));
  } else if (hunt) fill($("results"), noAlerts(account, filters, hunt.level, hunt.only_new));
  else fill($("results"), nothingFound(account, filters, command));
}
