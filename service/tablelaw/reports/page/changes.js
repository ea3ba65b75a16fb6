// What changed from run to run, and the trends.

/** A row of a table's list, made ready for a list of many tables. */
const about = (table, row) => ({ ...row, table, title: table.title });
const tableColumn = column("Table", "title", (title, { table }) =>
  table ? link(table, null, title) : title,
);

const changeColumns = [
  column("Change", "change", (change, row) =>
    element("span.badges", badge(change), row.severity === "alert" && badge("alert")),
  ),
  column("What", "what", (what, row) => [
    element("span.kind", row.kind.replace("_", " ")),
    findingLink(row, what),
  ]),
  column("Detail", "summary"),
];

/** A link to a finding on its table's page, if it is still there. */
const findingLink = ({ table, finding_id }, text) =>
  table?.finding(finding_id) ? link(table, finding_id, text) : text;

/** A finding's name in plain words, or else the label that the store has for it. */
function nameOf(table, { finding_id, label }) {
  const finding = table.finding(finding_id);
  return (finding && checkName(finding)) ?? label;
}

function worded(table, change) {
  const [before, after] = [change.error_before, change.error_after];
  let errors = after ? `exceptions in ${share(after)} of rows` : "exact";
  if (before != null) errors += before ? `, was ${share(before)}` : ", was exact";
  return about(table, {
    ...change,
    what: nameOf(table, change),
    summary: change.detail ?? (after == null ? null : errors),
  });
}

const changesOf = (table) => table.list("changes").map((change) => worded(table, change));
const byPriority = (a, b) => a.priority - b.priority;

function trendsSection(table) {
  const checks = [...table.list("rule_history"), ...table.list("audit_history")];
  const laws = table
    .list("finding_history")
    .map((row) => ({ ...row, error: row.violating_rows / (row.compared_rows || 1) }));
  const named = (row) => nameOf(table, row);
  const plots = present([
    trendPlot("Open rows of checks", checks, named, "open_rows", ",~r"),
    trendPlot("Share of rows that break a law", laws, named, "error", ".2~%"),
    trendPlot("Rows", table.list("table_history"), () => "", "row_count", ",~r"),
  ]);
  const columns = [...changeColumns, column("Day", "run_date", (day) => element("time", day))];
  return section(
    "Trends",
    null,
    plots.length > 0 && element("div.side-by-side", plots),
    card(
      "Changes",
      grid("change-list", changesOf(table), columns, { view: "changes", prose: true }),
    ),
  );
}
