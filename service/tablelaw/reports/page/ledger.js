// What the ledger tests suggest for review.

function digitsCard(digits) {
  const trace = (label, field, color, form) => ({
    label,
    x: digits.map((row) => row.digits),
    y: digits.map((row) => row[field]),
    marker: { color },
    hoverinfo: "x+y",
    ...form,
  });
  const traces = [
    trace("This ledger", "observed_share", colour("accent"), { type: "bar" }),
    trace("Benford's law", "expected_share", colour("warn"), { mode: "lines" }),
  ];
  const [title, shares] = ["The first two digits of the amounts", { tickformat: ".2~%" }];
  return digits.length > 0 && card(title, plot(title, traces, { showgrid: false }, shares));
}

function groupsCard(groups) {
  const [{ test, heading }] = groups;
  const rows = (keys, { row_count }) => [
    keys.map((key) => element("div", element("code.row", key))),
    keys.length > 0 && row_count > keys.length && "…",
  ];
  const columns = [
    column("Reason", "reason"),
    figure("At stake", "amount"),
    figure("Size", "row_count"),
    column("Rows", "row_keys", rows),
    idColumn("explain", "mute"),
  ];
  const options = { view: "current_ledger_groups", shown: 5, anchorOf: (row) => row.finding_id };
  return card(heading, grid(`ledger-${test}`, groups, columns, options));
}

function ledgerSection(table) {
  const tests = table.list("ledger_tests");
  const columns = [
    column("Test", "heading"),
    figure("Groups", "group_count", (count) => (count == null ? badge("skipped") : number(count))),
    column("Note", "note"),
  ];
  return section(
    "Ledger",
    "Rows that an auditor should look at together, the weightiest first. They fail no run.",
    card(null, grid("ledger-tests", tests, columns)),
    [...groupBy(openGroups(table), (group) => group.test).values()].map(groupsCard),
    digitsCard(table.list("ledger_digits")),
  );
}
