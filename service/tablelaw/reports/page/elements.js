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

const TONES = {
  good: ["passed", "better", "certain"],
  bad: ["failed", "broken", "died", "check_failed", "alert"],
  warn: [
    ...["partial", "empty", "skipped", "stale", "worse", "not checked", "stopped", "missed"],
    ...["warning", "unusual"],
  ],
  info: ["new", "running", "core", "rule", "greedy"],
};
const toneOf = (word) => Object.keys(TONES).find((tone) => TONES[tone].includes(word)) ?? "plain";
const badge = (word) => element(`span.badge.${toneOf(word)}`, word.replace("_", " "));
const code = (text) => (text == null ? NOTHING : element("code", text));
const note = (...text) => element("p.note", text);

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

/** A titled part of a page, or nothing if it has no content. Links name it by its title. */
const section = (title, lead, ...body) =>
  present(body).length > 0 &&
  element(
    "section",
    { "data-anchor": title.toLowerCase().replaceAll(" ", "-") },
    element("h2", title),
    lead && element("p.lead", lead),
    body,
  );
