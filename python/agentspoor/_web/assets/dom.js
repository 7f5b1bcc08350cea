// Building elements. Recorded text enters a page only here, and only as text nodes or attributes.
"use strict";

const $ = (id) => document.getElementById(id);

// Control characters, and the marks that reorder text or carry it invisibly.
const ACTIVE =
  /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

function inert(text) {
  return text.replaceAll("\r\n", "\n").replace(ACTIVE, (character) => {
    const code = character.codePointAt(0).toString(16);
    if (character === "\r") return "\\r";
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u{${code}}`;
  });
}

/** Replace an element's children. Arrays are flattened; null and false are left out. */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(inert(String(child)));
  }
  return element;
}

function decorate(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value != null) element.setAttribute(name, name === "title" ? inert(value) : value);
  }
  return element;
}

/** `h("p.soft", {title}, "text")`; the attributes are optional. */
function h(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) decorate(element, children.shift());
  return fill(element, children);
}

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(decorate(element, attributes), children);
}

const tag = (text, tone, title) => h("span.tag", { "data-tone": tone ?? "other", title }, text);

const OUTCOMES = {
  ok: ["✓ ok", "The call succeeded"],
  failed: ["✕ failed", "The call ended badly, and may have had effects"],
  denied: ["⊘ denied", "The call never ran"],
  unknown: ["? unknown", "No record shows how the call ended"],
};

const REASONS = {
  interrupted: "interrupted",
  killed: "killed",
  timeout: "timed out",
  person: "by a person",
  rule: "by a rule",
  hook: "by a hook",
  reviewer: "by the reviewer",
  cancelled: "cancelled",
  running: "last seen running",
  "no-result": "no result",
  unrecognised: "the result does not say",
};

/** Who let a call run, under which mode and with which model, as far as that is recorded. */
function authority({ allowed_by: by, permission_mode: mode, model }) {
  const who = by && `Allowed by ${["reviewer", "mode"].includes(by) ? "the" : "a"} ${by}`;
  const facts = [who, mode && `mode ${mode}`, model].filter(Boolean);
  return facts.length > 0 && h("p.source", facts.join(" · "));
}

function ranInstead({ ran_instead: text }) {
  if (text === "") return h("p.source", "A hook rewrote the call; what ran is not recorded");
  return text && [h("p.source", "A hook rewrote the call, and this ran"), h("pre.block", text)];
}

function outcomeBadge({ outcome, outcome_reason: reason, exit_code: code }) {
  if (!outcome) return null;
  const [name, title] = OUTCOMES[outcome];
  const why = reason === "exit" ? `exit ${code}` : REASONS[reason];
  const label = why ? `${name} · ${why}` : name;
  return h("span.outcome", { "data-tone": outcome, title }, label);
}

/** A button that stays pressed, with a count. */
function chip(label, count, tone, pressed, onToggle) {
  const onclick = () => {
    const now = button.ariaPressed !== "true";
    button.ariaPressed = now;
    onToggle(now);
  };
  const attributes = { type: "button", "data-tone": tone, "aria-pressed": pressed, onclick };
  const button = h("button.chip", attributes, label, h("small", number(count)));
  return button;
}

/** Offer each value with its count, the commonest first, and keep the choice if it is still there. */
function fillSelect(select, all, counts) {
  const chosen = select.value;
  const options = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(([value, count]) => h("option", { value }, `${value} (${number(count)})`));
  fill(select, h("option", { value: "" }, all), options);
  select.value = counts.has(chosen) ? chosen : "";
}

/** Rows of a definition list; what is not known is left out. */
function factRows(pairs) {
  return pairs
    .filter(([, value]) => value)
    .map(([name, value, title]) => h("div", { title }, h("dt", name), h("dd", value)));
}

function tally(items, keyOf) {
  const counts = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return counts;
}

function debounce(action, delay) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
}

const isTyping = (event) => event.target.matches("input:not([type=checkbox]), select");
