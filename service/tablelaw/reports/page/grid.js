// Tables that sort and filter.

const FIRST_ROWS = 10;
const MORE_ROWS = 200;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/** A column of `grid`. It sorts and filters by the row's `field`, and shows `show(value, row)`. */
const column = (title, field, show = (value) => value ?? NOTHING) => ({ title, field, show });
const figure = (title, field, show = number) => ({ title, field, show, numeric: true });
const momentColumn = (title, field) => column(title, field, (iso) => element("time", moment(iso)));

function compare(left, right) {
  const numbers = typeof left === "number" && typeof right === "number";
  return numbers ? left - right : COLLATOR.compare(left, right);
}

function sortedBy(rows, { field }, direction) {
  const absent = (row) => row[field] == null;
  return rows.toSorted((a, b) => absent(a) - absent(b) || direction * compare(a[field], b[field]));
}

/**
 * Columns with no value in any row are left out. `view` is where a cut list can be read whole.
 * A `prose` row reads as a sentence, so on a narrow screen it may wrap like one.
 */
function grid(rows, allColumns, { view, shown = FIRST_ROWS, prose = false } = {}) {
  if (rows.length === 0) return null;
  const columns = allColumns.filter(({ field }) => rows.some((row) => row[field] != null));
  const cell = (tag, { numeric }) => `${tag}${numeric ? ".numeric" : ""}`;
  const body = element("tbody");
  const footer = element("div.grid-footer");
  const filter = element("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
  });
  let ordered = rows;

  function draw() {
    const wanted = filter.value.toLowerCase();
    const holds = (value) =>
      String(value ?? "")
        .toLowerCase()
        .includes(wanted);
    const matching = ordered.filter((row) => columns.some(({ field }) => holds(row[field])));
    const line = (row) =>
      element(
        "tr",
        columns.map((each) => element(cell("td", each), each.show(row[each.field], row))),
      );
    body.replaceChildren(...matching.slice(0, shown).map(line));
    const left = Math.min(matching.length - shown, MORE_ROWS);
    const showMore = () => {
      shown += MORE_ROWS;
      draw();
    };
    const cut = view && fullLength(rows) > rows.length;
    footer.replaceChildren(
      ...present([
        left > 0 && element("button", { onclick: showMore }, `Show ${left} more`),
        matching.length === 0 && "Nothing matches.",
        cut &&
          element(
            "span",
            `The first ${number(rows.length)} of ${number(fullLength(rows))}; all are in `,
            code(view),
            ".",
          ),
      ]),
    );
  }

  function sort(heading, by) {
    const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !by.numeric;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = ascending ? "ascending" : "descending";
    ordered = sortedBy(rows, by, ascending ? 1 : -1);
    draw();
  }

  const headings = columns.map((each) => {
    const button = element("button", { onclick: () => sort(button.parentNode, each) }, each.title);
    return element(cell("th", each), { scope: "col" }, button);
  });
  filter.oninput = draw;
  draw();
  const table = element(
    prose ? "table.prose" : "table",
    element("thead", element("tr", headings)),
    body,
  );
  return element(
    "div.grid",
    rows.length > FIRST_ROWS && filter,
    element("div.scroll", table),
    footer,
  );
}
