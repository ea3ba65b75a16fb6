// The list of tables, and the one search for tables, columns and findings.

const MOST_RESULTS = 50;

function tableLink(table) {
  const entry = link(
    table,
    null,
    element(`i.dot.${toneOfTable(table)}`),
    element("span", table.title),
  );
  entry.title = table.title;
  return entry;
}

/** Tables come first, then columns, then findings by their words or their id. */
function searchResults(tables, wanted) {
  const holds = (text) => text.toLowerCase().includes(wanted);
  const within = (table, at, text) =>
    link(table, at, element("span", text, element("small", table.title)));
  const columns = tables.flatMap((table) =>
    table
      .list("columns")
      .filter(({ column_name }) => holds(column_name))
      .map(({ column_name }) => [table, `column:${column_name}`, column_name]),
  );
  const findings = tables.flatMap((table) =>
    [...checksOf(table), ...table.list("findings")]
      .filter((each) => holds(checkName(each)) || each.finding_id.startsWith(wanted))
      .map((each) => [table, each.finding_id, checkName(each)]),
  );
  const group = (noun, found, show) =>
    found.length > 0 && [
      element("p.eyebrow", counted(found.length, noun)),
      found.slice(0, MOST_RESULTS).map(show),
    ];
  const named = tables.filter((table) => holds(table.title));
  const results = present([
    group("table", named, tableLink),
    group("column", columns, (parts) => within(...parts)),
    group("finding", findings, (parts) => within(...parts)),
  ]);
  return results.length ? results : [element("p.eyebrow", "Nothing matches")];
}

function sidebar(tables) {
  const all = element("p.eyebrow", counted(tables.length, "table"));
  const list = element("div.tables", all, tables.map(tableLink));
  // On a phone the results cover the page, so choosing one ends the search.
  const results = element("div.results", {
    hidden: true,
    onclick: () => search((input.value = "")),
  });
  function search(text) {
    const wanted = text.trim().toLowerCase();
    [list.hidden, results.hidden] = [wanted !== "", wanted === ""];
    results.replaceChildren(...(wanted ? searchResults(tables, wanted) : []));
  }
  const input = element("input", {
    type: "search",
    placeholder: "Find a table or column",
    "aria-label": "Find a table, column or finding",
    oninput: () => search(input.value),
  });
  return [
    element("a.brand", { href: "#" }, "tablelaw"),
    element("a.home", { href: "#" }, "Overview"),
    input,
    results,
    list,
  ];
}
