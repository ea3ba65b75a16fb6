// A table's rules and audits, each on a card with its rows.

const pairColumns = [
  column("Row", "left_key", code),
  column("Disagrees with", "right_key", code),
  figure("Determinant distance", "determinant_distance"),
  figure("Dependent distance", "dependent_distance"),
];

const rowsOf = (table, list, check) =>
  table.list(list).filter((row) => row.finding_id === check.finding_id);

function checkCard(check, rows, ...body) {
  const verdict = verdictOf(check);
  const summary = element(
    "summary",
    badge(verdict),
    element("h3", checkName(check)),
    element("span.outcome", checkOutcome(check)),
    element("code.id", check.finding_id),
  );
  const earlier = rows.length > 0 && rows[0].run_id !== check.run_id;
  const broken = check.violating_rows ?? check.flagged_rows;
  const unlisted = broken - fullLength(rows);
  return element(
    "details.card",
    { open: ["failed", "warning"].includes(verdict), "data-anchor": check.finding_id },
    summary,
    earlier && note(`These rows are from run ${rows[0].run_id}, which last made the check.`),
    body,
    unlisted > 0 && note(`Not in the store: ${counted(unlisted, "row")}.`),
    nextSteps(check, present(["explain", rows.length > 0 && "export", broken > 0 && "mute"])),
  );
}

function ruleCard(table, rule) {
  const rows = withCells(rowsOf(table, "violations", rule));
  const columns = [
    rowColumn,
    ...valueColumns(rows),
    witnessColumn,
    seenColumn,
    idColumn("muteRow"),
  ];
  const allowed = rule.max_error ? `Up to ${share(rule.max_error)} of the rows` : "No row";
  const terms = note(
    rule.name && rule.sentence && `It says that ${rule.sentence}. `,
    rule.row_filter && ["It applies where ", code(rule.row_filter), ". "],
    rule.compared_rows != null &&
      `${counted(rule.compared_rows, "row was", "rows were")} compared. `,
    `${allowed} may break it.`,
    rule.nulls === "ignore" && " Rows with a NULL are set aside.",
  );
  const list = grid(`rows-${rule.finding_id}`, rows, columns, { view: "current_violations" });
  return checkCard(rule, rows, terms, list);
}

function auditCoverage(audit) {
  const unexamined = present([
    audit.rows_without_neighbours > 0 &&
      `${counted(audit.rows_without_neighbours, "row")} without neighbours`,
    audit.rows_not_compared > 0 &&
      `${counted(audit.rows_not_compared, "row")} without a comparable value`,
  ]);
  return note(
    unexamined.length ? `Not checked: ${unexamined.join(", ")}.` : "Every row was compared.",
  );
}

function auditCard(table, audit) {
  const [rows, pairs, [sample]] = ["anomaly_rows", "anomaly_pairs", "audit_samples"].map((list) =>
    rowsOf(table, list, audit),
  );
  const columns = [
    rowColumn,
    ...valueColumns(rows),
    figure("Score", "score", (score) => number(Math.round(score * 10) / 10)),
    figure("Impact", "impact"),
    figure("Neighbours", "neighbours"),
    seenColumn,
    idColumn("muteRow"),
  ];
  return checkCard(
    audit,
    rows,
    audit.passed !== null && auditCoverage(audit),
    auditPlot(audit, rows, sample, table.list("columns")),
    grid(`rows-${audit.finding_id}`, rows, columns, { view: "current_anomaly_rows" }),
    grid(`pairs-${audit.finding_id}`, pairs, pairColumns, { view: "current_anomaly_pairs" }),
  );
}

function checksSection(table) {
  const urgency = (check) => VERDICTS.indexOf(verdictOf(check));
  const cards = checksOf(table)
    .toSorted((a, b) => urgency(a) - urgency(b))
    .map((check) => (check.audit ? auditCard : ruleCard)(table, check));
  return section("Checks", "Declared rules and audits. Only these can fail a job.", cards);
}
