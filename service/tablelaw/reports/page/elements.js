// Building blocks. Names and cells reach the page only as text nodes and attribute values.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `element("p.note", {title}, ...children)`; the attributes may be left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

const NUMBERS = new Intl.NumberFormat("en", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});
const SHARES = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 });
const NOTHING = "–";

const number = (value) => (value == null ? NOTHING : NUMBERS.format(value));
const share = (value) => (value == null ? NOTHING : SHARES.format(value));
const measure = (value) => (value == null ? NOTHING : value.toFixed(3));
const moment = (iso) => (iso ? `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC` : NOTHING);
const nounFor = (count, noun, plural = `${noun}s`) => (count === 1 ? noun : plural);
const counted = (count, ...nouns) => `${number(count)} ${nounFor(count, ...nouns)}`;
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const fullLength = (rows) => rows[0]?.listed_of ?? rows.length;

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

const TONES = {
  good: ["ok", "passed", "better", "certain"],
  bad: ["failed", "broken", "died", "check_failed"],
  warn: ["partial", "empty", "skipped", "stale", "worse", "not checked", "stopped", "missed"],
  info: ["new", "running", "core", "rule", "greedy"],
};
const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "plain";
const badge = (word) => element(`span.badge.${toneOf(word)}`, word.replace("_", " "));
const code = (text) => (text == null ? NOTHING : element("code", text));
const note = (...text) => element("p.note", text);

function verdictOf(check) {
  if (check.passed === null) return "not checked";
  if (check.muted) return "muted";
  return check.passed ? "passed" : "failed";
}

// Only what is perfect reads 1.00.
const meter = (value) =>
  value == null
    ? NOTHING
    : element(
        "span.meter",
        element("meter", { value }),
        (value < 1 ? Math.min(value, 0.99) : 1).toFixed(2),
      );

/** Figures in a row. Each is [value, caption, tone if the value is not 0]. */
const tiles = (figures) =>
  element(
    "div.tiles",
    figures.map(([value, caption, tone]) =>
      element(
        `div.tile.${(value && tone) || "plain"}`,
        element("strong", typeof value === "string" ? value : number(value)),
        element("span", caption),
      ),
    ),
  );

const card = (title, ...body) =>
  present(body).length > 0 && element("div.card", title && element("h3", title), body);

/** A titled part of a page, or nothing if it has no content. */
const section = (title, lead, ...body) =>
  present(body).length > 0 &&
  element("section", element("h2", title), lead && element("p.lead", lead), body);
