// The first page: what needs attention, the map, and every table.

const stateOf = (table) => (table.missing ? "gone" : (caveatOf(table)?.[0] ?? "read"));

function tablesGrid(tables) {
  const rows = tables.map((table) =>
    about(table, {
      state: stateOf(table),
      rows: table.row_count,
      failing: checksOf(table).length ? failing(table).length : null,
      laws: fullLengthPer(table.list("findings"), "kind"),
      suspects: suspectCount(table),
      groups: table.list("ledger_tests").length ? groupCount(table) : null,
      read: table.last_success_at,
    }),
  );
  const toReview =
    (at) =>
    (count, { table }) =>
      count ? link(table, at, element("span.badge.warn", number(count))) : number(count);
  const columns = [
    tableColumn,
    column("Checks", "failing", (_, { table }) => checksBadge(table) ?? NOTHING),
    column("Status", "state", badge),
    figure("Rows", "rows"),
    figure("Laws", "laws"),
    figure("Suspects", "suspects", toReview("suspects")),
    figure("Ledger groups", "groups", toReview("ledger")),
    momentColumn("Last read", "read"),
  ];
  return grid("table-list", rows, columns, { shown: 25 });
}

function runsGrid(runs) {
  const columns = [
    figure("Run", "run_id", String),
    column("Job", "job"),
    column("Status", "status", badge),
    column("Day", "run_date"),
    momentColumn("Started", "started_at"),
    column("Reason", "reason"),
  ];
  return grid("runs", runs, columns, { shown: 5 });
}

function overviewTiles(tables, { failed, notMade }, changes) {
  const alerts = tables.flatMap(alertsOf);
  const orphans = sum(referencesOf(tables), orphansOf);
  const suspects = sum(tables, suspectCount);
  const cut = tables
    .map((table) => table.list("changes"))
    .some((own) => own.at(-1)?.latest && fullLength(own) > own.length);
  return tiles([
    [failed.length, nounFor(failed.length, "failed check"), "bad"],
    [notMade.length, `${nounFor(notMade.length, "check")} not made`, "warn"],
    [alerts.length, nounFor(alerts.length, "alert"), "bad"],
    [changes.length, nounFor(changes.length, "change") + (cut ? ", and more" : ""), "info"],
    [orphans, nounFor(orphans, "orphan row"), "warn"],
    [suspects, nounFor(suspects, "suspect cell"), "warn"],
  ]);
}

function overviewPage(report) {
  const { tables, runs, written_at } = report;
  const attention = attentionOf(report);
  const changes = tables.flatMap(changesOf).filter((change) => change.latest);
  changes.sort(byPriority);
  const columns = changeColumns.toSpliced(1, 0, tableColumn);
  return [
    element(
      "header",
      element("p.eyebrow", `Data quality report · ${moment(written_at)}`),
      element("h1", headline(tables, attention)),
    ),
    overviewTiles(tables, attention, changes),
    attentionSection(attention),
    mapSection(tables),
    section(
      "Changes",
      "Since the run before, for each table.",
      card(null, grid("change-list", changes, columns, { prose: true })),
    ),
    section("Tables", null, card(null, tablesGrid(tables))),
    section("Recent runs", null, card(null, runsGrid(runs))),
  ];
}
