// Lists that sort, filter and download.

const FIRST_ROWS = 10;
const MORE_ROWS = 200;
const COLLATOR = new Intl.Collator("en", { numeric: true });
const NUMERAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** A column of `grid`. It sorts and filters by the row's `field`, and shows `show(value, row)`. */
const column = (title, field, show = (value) => value ?? NOTHING) => ({ title, field, show });
const figure = (title, field, show = number) => ({ title, field, show, numeric: true });
const momentColumn = (title, field) => column(title, field, (iso) => element("time", moment(iso)));

/** Numbers come before other text, and in the order of their size even if they are held as text. */
function compare(left, right) {
  const [a, b] = [left, right].map((value) => NUMERAL.test(value));
  return b - a || (a && left - right) || COLLATOR.compare(left, right);
}

/** The rows that `filter` finds. A `-` before the field in `sort` puts the largest first. */
function chosenRows(rows, columns, { filter, sort }) {
  const holds = (value) => `${value ?? ""}`.toLowerCase().includes(filter.toLowerCase());
  const matching = rows.filter((row) => columns.some(({ field }) => holds(row[field])));
  const [field, direction] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const absent = (row) => row[field] == null;
  const order = (a, b) => absent(a) - absent(b) || direction * compare(a[field], b[field]);
  return sort ? matching.sort(order) : matching;
}

const gridCell = (tag, { numeric }) => `${tag}${numeric ? ".numeric" : ""}`;

function gridHeading(each, state, choose) {
  const [up, down] = [each.field, `-${each.field}`];
  const [first, second] = each.numeric ? [down, up] : [up, down];
  const onclick = () => choose({ sort: state.sort === first ? second : first });
  const button = element("button", { onclick }, each.title);
  const heading = element(gridCell("th", each), { scope: "col" }, button);
  heading.mark = () => {
    heading.ariaSort = state.sort === up ? "ascending" : state.sort === down ? "descending" : null;
  };
  return heading;
}

const cutNotice = (listed, length, view) =>
  length > listed &&
  element(
    "span",
    `Only ${number(listed)} of ${number(length)} are here to sort, filter and download; all are in `,
    code(view),
    ".",
  );

/**
 * `name` is the list's anchor, and keeps its state in the address. Columns with no value in any row
 * are left out, unless they are `kept`. The options are:
 * - `view`, where a list that was cut from `length` rows can be read whole;
 * - `shown`, the number of rows to begin with;
 * - `prose`, if a row reads as a sentence, and may wrap like one on a narrow screen;
 * - `anchorOf(row)`, by which links name a row.
 */
function grid(name, rows, allColumns, options = {}) {
  if (rows.length === 0) return null;
  const { view, length = fullLength(rows), shown = FIRST_ROWS, prose, anchorOf } = options;
  const filled = ({ field, kept }) => kept || rows.some((row) => row[field] != null);
  const columns = allColumns.filter(filled);
  const chosen = (part) => choices().get(`${name}.${part}`) ?? "";
  const state = { filter: chosen("filter"), sort: chosen("sort"), rows: +chosen("rows") || shown };
  const [body, status] = [element("tbody"), element("span.status")];
  const matching = () => chosenRows(rows, columns, state);

  function choose(changed) {
    Object.assign(state, changed);
    const named = Object.entries(changed).map(([part, value]) => [`${name}.${part}`, value]);
    remember({ ...Object.fromEntries(named), at: name });
    draw();
  }

  function draw() {
    const [all, at] = [matching(), choices().get("at")];
    state.rows = Math.max(state.rows, all.findIndex((row) => anchorOf?.(row) === at) + 1);
    const cells = (row) =>
      columns.map((each) => element(gridCell("td", each), each.show(row[each.field], row)));
    const line = (row) => element("tr", { "data-anchor": anchorOf?.(row) }, cells(row));
    body.replaceChildren(...all.slice(0, state.rows).map(line));
    for (const heading of headings) heading.mark();
    more.hidden = all.length <= state.rows;
    more.textContent = `Show ${Math.min(all.length - state.rows, MORE_ROWS)} more`;
    const part = more.hidden ? "" : `${number(state.rows)} of ${number(all.length)} shown.`;
    status.textContent = all.length ? part : "Nothing matches.";
  }

  const headings = columns.map((each) => gridHeading(each, state, choose));
  const more = element("button", { onclick: () => choose({ rows: state.rows + MORE_ROWS }) });
  const onclick = () => downloadCsv(name, columns, matching());
  const oninput = ({ target }) => choose({ filter: target.value });
  const words = { placeholder: "Filter", "aria-label": "Filter" };
  draw();
  const table = element(prose ? "table.prose" : "table", element("thead", element("tr", headings)));
  table.append(body);
  return element(
    "div.grid",
    { "data-anchor": name },
    (rows.length > FIRST_ROWS || state.filter) &&
      element("input", { type: "search", value: state.filter, oninput, ...words }),
    element("div.scroll", table),
    element(
      "div.grid-footer",
      [more, status, view && cutNotice(rows.length, length, view)],
      element("button.download", { onclick }, "Download CSV"),
    ),
  );
}
