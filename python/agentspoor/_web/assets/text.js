// Recorded text on a page: prose, program output and diffs, folded when long, with matches marked.
// Every character stays in the element, so a search marks what it counted.
"use strict";

const syntax = (text) => h("span.syntax", text);

const INLINE = /(`[^`\n]{1,400}`|(?<![\w*/])\*\*(?![\s*/])[^*\n]{1,400}(?<![\s/])\*\*(?![\w*/]))/;

function inlineProse(text) {
  return text.split(INLINE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part[0] === "`") return h("code", syntax("`"), part.slice(1, -1), syntax("`"));
    return h("strong", syntax("**"), inlineProse(part.slice(2, -2)), syntax("**"));
  });
}

const isTableRule = (line = "") => /^\|[|:\s-]+$/.test(line) && line.includes("-");

function tableRow(line, index) {
  if (index === 1) return syntax(line);
  const cells = line.split(/(?<!\\)\|/).slice(1);
  const end = cells.at(-1).trim() ? "" : `|${cells.pop()}`;
  return h(
    "span",
    cells.map((cell) => h("span.cell", syntax("|"), inlineProse(cell))),
    syntax(end),
  );
}

/** Markdown's code, emphasis, headings, lists and tables. Links, images and HTML stay as they were typed. */
function prose(text) {
  const lines = text.split(/(?<=\n)/);
  const parts = [];
  const endOf = (from, inside) => {
    while (from < lines.length && inside(lines[from])) from++;
    return from;
  };
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    const fence = /^ *(`{3,})[\w+#.-]{0,20}\s*$/.exec(line);
    const heading = /^#{1,6} /.exec(line);
    if (fence) {
      const end = endOf(at + 1, (next) => next.trim() !== fence[1]);
      parts.push(
        h("code.fenced", syntax(line), lines.slice(at + 1, end).join(""), syntax(lines[end])),
      );
      at = end;
    } else if (line[0] === "|" && isTableRule(lines[at + 1])) {
      const end = endOf(at, (next) => next[0] === "|");
      parts.push(h("span.table", lines.slice(at, end).map(tableRow)));
      at = end - 1;
    } else if (heading) {
      parts.push(
        h("strong.heading", syntax(heading[0]), inlineProse(line.slice(heading[0].length))),
      );
    } else if (!line.trim()) {
      parts.push(h("span.gap", line));
    } else if (/^ {0,8}([-*]|\d{1,3}\.) /.test(line)) {
      parts.push(h("span.item", inlineProse(line)));
    } else {
      parts.push(inlineProse(line));
    }
  }
  return h("div.prose", parts);
}

const plain = (text) => h("div.prose", text);

/** Program output, without the clutter of its colour codes. */
function output(text) {
  return h(
    "pre",
    text.split(/(\x1b\[[\d;]{0,24}m)/).map((part, index) => (index % 2 ? syntax(part) : part)),
  );
}

const DIFF_LINES = { "+": "span.added", "-": "span.removed", "@": "span.hunk" };
const diff = (text) =>
  h(
    "pre.diff",
    text.split(/(?<=\n)/).map((line) => h(DIFF_LINES[line[0]] ?? "span", line)),
  );

function lineCount(text) {
  let count = text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/**
 * The first `lines` of a text as `draw` shows it, and a button for the rest.
 * `view` has `pattern`, the search to mark, and `unfolded`, the set in which `key` is remembered.
 */
function folded(selector, text, draw, lines, view, key) {
  let head = text
    .slice(0, lines * 160)
    .split("\n", lines)
    .join("\n");
  // A fold that hides next to nothing costs more than it saves.
  if (text.length - head.length < 240 && lineCount(text) <= lines + 3) head = text;
  const box = h(selector);
  const redraw = () => {
    const whole = head === text || view.unfolded.has(key);
    const onclick = () => {
      view.unfolded[whole ? "delete" : "add"](key);
      redraw();
      if (whole) box.scrollIntoView({ block: "nearest" });
    };
    const label = () => {
      const count = lineCount(text);
      return `Show all ${count > lines ? plural(count, "line") : plural(text.length, "character")}`;
    };
    const body = highlight(draw(whole ? text : head), view.pattern);
    return fill(
      box,
      body,
      head !== text && h("button.link.more", { onclick }, whole ? "Show less" : label()),
    );
  };
  if (view.seeking && view.pattern && text.search(view.pattern) >= 0) view.unfolded.add(key);
  return redraw();
}

/** A pattern for text as it is typed, in any case. */
const literal = (text) =>
  text ? new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi") : null;

/** Wrap each match in <mark>, across the elements that it spans. */
function highlight(element, pattern) {
  if (!pattern) return element;
  const spans = Array.from(element.textContent.matchAll(pattern), (m) => [
    m.index,
    m.index + m[0].length,
  ]);
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (spans.length && walker.nextNode()) nodes.push(walker.currentNode);
  let start = 0;
  let next = 0;
  for (const node of nodes) {
    const end = start + node.length;
    const pieces = new DocumentFragment();
    let done = 0;
    for (; next < spans.length && spans[next][0] < end; next++) {
      const [from, to] = spans[next].map((offset) => Math.max(offset - start, 0));
      pieces.append(node.data.slice(done, from), h("mark", node.data.slice(from, to)));
      done = to;
      if (spans[next][1] > end) break;
    }
    if (pieces.firstChild) node.replaceWith(pieces, node.data.slice(done));
    start = end;
  }
  return element;
}
