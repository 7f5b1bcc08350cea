// What every page has: its data, the theme switch and the account of what was read.
"use strict";

const pageData = () => JSON.parse($("data").textContent);

/** The records that came in batches, since one string cannot hold a very large session. */
function pageItems() {
  return [...document.querySelectorAll("script.items")].flatMap((script) => {
    script.remove();
    return JSON.parse(script.textContent);
  });
}

function toggleTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("agentspoor-theme", root.dataset.theme);
  } catch {
    // A browser may deny storage to a local file; the choice then lasts for this page.
  }
}

try {
  const theme = localStorage.getItem("agentspoor-theme");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // As above.
}
$("theme").addEventListener("click", toggleTheme);

/** What was read, in a few words. Why files were skipped shows on hover. */
function accountLine({ files, bytes, filtered, skipped, notes }) {
  const reasons = Object.entries(skipped);
  const title = reasons.map(([why, count]) => `${why}: ${number(count)}`).join("\n");
  const total = reasons.reduce((sum, [, count]) => sum + count, 0);
  return [
    `${plural(files, "file")} (${size(bytes)})`,
    filtered > 0 && `, ${number(filtered)} filtered out`,
    total > 0 && [", ", h("abbr", { title }, `${number(total)} skipped`)],
    notes.map((note) => `; ${note}`),
  ];
}

function problemsNotice({ complete, errors, errors_omitted: omitted }) {
  if (complete && !errors.length) return null;
  const headline = complete ? "Some records are damaged" : "Not everything could be read";
  if (!errors.length) return h("p.notice", `${headline}.`);
  const line = ({ host, path, offset, reason }) =>
    h(
      "li.mono",
      host ? `${host}:${path}` : path,
      offset != null && ` at byte ${number(offset)}`,
      `: ${reason}`,
    );
  const summary = h("summary", `${headline}: ${plural(errors.length + omitted, "problem")}`);
  return h(
    "details.notice",
    summary,
    h("ul", errors.map(line), omitted > 0 && h("li", `and ${number(omitted)} more`)),
  );
}

const revealNotice = (revealed) =>
  revealed && h("p.notice", "Credentials are not masked on this page.");
