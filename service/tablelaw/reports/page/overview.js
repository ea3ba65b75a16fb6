// The first page: what needs attention.

const DAY = 86_400_000;

const checksOf = (table) => [...table.list("rules"), ...table.list("audits")];
const checkName = (check) => (check.audit ? `${check.audit}: ${check.label}` : check.label);
const openRows = (check) => (check.violating_rows ?? check.flagged_rows) - check.muted_rows;
const failing = (table) => checksOf(table).filter((check) => check.passed === false);
const unchecked = (table) => checksOf(table).filter((check) => check.passed === null);

/** Not read for two days, and for twice its longest recent pause between runs. */
function isStale(table, now) {
  const days = table
    .list("table_history")
    .slice(-8)
    .map((run) => new Date(run.run_date));
  const pause = Math.max(DAY, ...days.slice(1).map((day, i) => day - days[i]));
  return !table.missing && now - new Date(table.finished_at) > 2 * pause;
}

/** Why a table's findings cannot be taken at face value, as [word, explanation], or null. */
function caveatOf(table) {
  if (table.missing && table.status !== "failed") return null;
  if (table.status !== "ok") return [table.status, table.reason];
  if (table.stale) return ["stale", `Last read ${moment(table.finished_at)}.`];
  if (table.filtered)
    return ["filtered", "Row security may hide rows, and a hidden row can fake a key."];
  return null;
}

function toneOfTable(table) {
  if (table.status === "failed" || failing(table).length) return "bad";
  if (table.missing) return "plain";
  return caveatOf(table) || unchecked(table).length ? "warn" : "good";
}

function checkOutcome(check) {
  if (check.passed === null) return check.reason;
  if (check.violating_rows === 0) return `holds in ${counted(check.compared_rows, "row")}`;
  const rows = counted(openRows(check), "row");
  const muted = check.muted_rows ? `, ${number(check.muted_rows)} muted` : "";
  if (!check.audit) return `broken by ${rows} in ${number(check.compared_rows)}${muted}`;
  const pairs = check.strict ? `, ${counted(check.violating_pairs, "violating pair")}` : "";
  return `${rows} flagged${muted}${pairs}`;
}

function checksBadge(table) {
  const [all, failed, notMade] = [checksOf, failing, unchecked].map((pick) => pick(table).length);
  if (failed) return element("span.badge.bad", `${failed} of ${all} failing`);
  if (notMade) return element("span.badge.warn", `${notMade} of ${all} not made`);
  return all ? element("span.badge.good", `${all} passing`) : null;
}

const tableColumn = column("Table", "title", (title, row) =>
  element("a", { href: row.href }, title),
);
const about = ({ title, href }, row) => ({ title, href, ...row });

const changeColumns = [
  column("Change", "change", badge),
  column("What", "label", (label, row) => [element("span.kind", row.kind), code(label)]),
  column("Detail", "summary"),
];

function withSummary(change) {
  const [before, after] = [change.error_before, change.error_after];
  let errors = after ? `exceptions in ${share(after)} of rows` : "exact";
  if (before != null) errors += before ? `, was ${share(before)}` : ", was exact";
  return { ...change, summary: change.detail ?? errors };
}

function attentionRows(tables) {
  const ofChecks = (pick) =>
    tables.flatMap((table) =>
      pick(table).map((check) =>
        about(table, { state: verdictOf(check), what: checkName(check), why: checkOutcome(check) }),
      ),
    );
  const ofTables = tables.filter(caveatOf).map((table) => {
    const [state, why] = caveatOf(table);
    return about(table, { state, why });
  });
  // A failed table stands for all of its checks.
  const notMade = ofChecks((table) => (table.status === "failed" ? [] : unchecked(table)));
  return [
    ...ofChecks(failing),
    ...ofTables.toSorted((a, b) => (b.state === "failed") - (a.state === "failed")),
    ...notMade,
  ];
}

/** Jobs whose last run went wrong in a way that none of their tables shows. */
function jobFaults(runs, tables) {
  const shownByTable = (run) =>
    tables.some(
      (table) =>
        table.run_id === run.run_id && (table.status === "failed" || unchecked(table).length),
    );
  return [
    ...groupBy(
      runs.filter((run) => run.finished_at),
      (run) => run.job,
    ).values(),
  ]
    .map(([newest]) => newest)
    .filter((run) => ["failed", "stopped", "died"].includes(run.status) && !shownByTable(run))
    .map((run) => ({ state: run.status, title: `job ${run.job}`, href: "#", why: run.reason }));
}

function headline(tables, failed, notMade, doubtful, faults) {
  const troubles = present([
    faults > 0 && `${counted(faults, "job")} did not finish`,
    failed > 0 && `${counted(failed, "check fails", "checks fail")}`,
    notMade > 0 && `${counted(notMade, "check was", "checks were")} not made`,
    doubtful > 0 && `${counted(doubtful, "table needs", "tables need")} a look`,
  ]);
  if (troubles.length) return troubles.join(", ");
  if (tables.length === 0) return "No table has been read yet";
  const checks = sum(tables, (table) => checksOf(table).length);
  return checks
    ? "Every check passes"
    : `${counted(tables.length, "table")} profiled, no check declared`;
}

function tablesGrid(tables) {
  const rows = tables.map((table) =>
    about(table, {
      state: table.missing ? "gone" : (caveatOf(table)?.[0] ?? "ok"),
      rows: table.row_count,
      failing: checksOf(table).length ? failing(table).length : null,
      table,
      dependencies: fullLength(table.list("dependencies")),
      keys: fullLength(table.list("keys")),
      suspects: fullLength(table.list("suspects")),
      read: table.last_success_at,
    }),
  );
  const columns = [
    tableColumn,
    column("Checks", "failing", (_, { table }) => checksBadge(table) ?? NOTHING),
    column("Status", "state", badge),
    figure("Rows", "rows"),
    figure("Dependencies", "dependencies"),
    figure("Keys", "keys"),
    figure("Suspects", "suspects"),
    momentColumn("Last read", "read"),
  ];
  return grid(rows, columns, { shown: 25 });
}

function overviewPage({ tables, runs, written_at }) {
  const [failed, notMade] = [failing, unchecked].map((pick) =>
    sum(tables, (table) => pick(table).length),
  );
  const faults = jobFaults(runs, tables);
  const doubtful = tables.filter(caveatOf).length;
  const suspects = sum(tables, (table) => fullLength(table.list("suspects")));
  const changes = tables
    .flatMap((table) =>
      table
        .list("changes")
        .filter((c) => c.latest)
        .map((c) => about(table, withSummary(c))),
    )
    .toSorted((a, b) => a.priority - b.priority);
  const cut = tables
    .map((table) => table.list("changes"))
    .some((own) => own.at(-1)?.latest && fullLength(own) > own.length);
  const attention = [
    column("State", "state", badge),
    tableColumn,
    column("Check", "what", (what) => what && code(what)),
    column("Detail", "why"),
  ];
  const runColumns = [
    figure("Run", "run_id", String),
    column("Job", "job"),
    column("Status", "status", badge),
    column("Day", "run_date"),
    momentColumn("Started", "started_at"),
    column("Reason", "reason"),
  ];
  return [
    element(
      "header",
      element("p.eyebrow", `Data quality report · ${moment(written_at)}`),
      element("h1", headline(tables, failed, notMade, doubtful, faults.length)),
    ),
    tiles([
      [failed, nounFor(failed, "failed check"), "bad"],
      [doubtful, `${nounFor(doubtful, "table")} stale or unchecked`, "warn"],
      [changes.length, nounFor(changes.length, "change") + (cut ? ", and more" : ""), "info"],
      [suspects, nounFor(suspects, "suspect cell")],
    ]),
    section(
      "Needs attention",
      null,
      card(null, grid([...faults, ...attentionRows(tables)], attention, { prose: true })),
    ),
    section(
      "Changes",
      "Since the run before, for each table.",
      card(null, grid(changes, changeColumns.toSpliced(1, 0, tableColumn), { prose: true })),
    ),
    section("Tables", null, card(null, tablesGrid(tables))),
    section("Recent runs", null, card(null, grid(runs, runColumns, { shown: 5 }))),
  ];
}
