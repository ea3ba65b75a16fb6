// A table's page: its checks, discoveries and trends.

const idColumn = column("Id", "finding_id", (id) => element("code.id", id));
const rowColumn = column("Row", "row_key", (key, row) => [
  code(key),
  row.triage === "muted" && badge("muted"),
]);
const valueColumns = [
  column("Observed", "observed", (value) => element("span.observed", value ?? "NULL")),
  column("Expected", "expected"),
];
const witnessColumn = column("Compare with", "witness_key", code);
const seenColumn = column("First seen", "first_seen_at", (iso) =>
  element("time", iso.slice(0, 10)),
);

const pairColumns = [
  column("Row", "left_key", code),
  column("Disagrees with", "right_key", code),
  figure("Determinant distance", "determinant_distance"),
  figure("Dependent distance", "dependent_distance"),
];

const findingColumn = (title) =>
  column(title, "label", (label, row) => [
    code(label),
    row.declared && badge("declared"),
    row.accepted_as_rule && badge("rule"),
    row.nullable && badge("nullable"),
    row.muted && badge("muted"),
  ]);

const sameCheck = (check) => (row) =>
  ["finding_id", "audit", "max_error", "nulls"].every((name) => row[name] === check[name]);

function checkCard(check, rows, ...body) {
  const summary = element(
    "summary",
    badge(verdictOf(check)),
    element("h3", code(checkName(check))),
    element("span.outcome", checkOutcome(check)),
    element("code.id", check.finding_id),
  );
  const earlier = rows.length > 0 && rows[0].run_id !== check.run_id;
  const notice =
    earlier && note(`These rows are from run ${rows[0].run_id}, which last made the check.`);
  const unlisted = (check.violating_rows ?? check.flagged_rows) - fullLength(rows);
  const rest =
    unlisted > 0 &&
    note(
      `Not in the store: ${counted(unlisted, "row")}. See `,
      code(`tablelaw explain ${check.finding_id}`),
      ".",
    );
  return element("details.card", { open: check.passed === false }, summary, notice, body, rest);
}

function ruleCard(table, rule) {
  const rows = table.list("violations").filter(sameCheck(rule));
  const allowed = rule.max_error ? `Up to ${share(rule.max_error)} of the rows` : "No row";
  const nulls = rule.nulls === "ignore" ? "Rows with a NULL are set aside." : "NULL equals NULL.";
  const columns = [rowColumn, ...valueColumns, witnessColumn, seenColumn];
  return checkCard(
    rule,
    rows,
    note(`${allowed} may break it. ${nulls}`),
    grid(rows, columns, { view: "current_violations" }),
  );
}

function auditCard(table, audit) {
  const rows = table.list("anomaly_rows").filter(sameCheck(audit));
  const columns = [
    rowColumn,
    ...valueColumns,
    figure("Score", "score", (score) => number(Math.round(score * 10) / 10)),
    figure("Impact", "impact"),
    figure("Neighbours", "neighbours"),
    seenColumn,
  ];
  const unexamined = present([
    audit.rows_without_neighbours > 0 &&
      `${counted(audit.rows_without_neighbours, "row")} without neighbours`,
    audit.rows_not_compared > 0 &&
      `${counted(audit.rows_not_compared, "row")} without a comparable value`,
  ]);
  const coverage =
    audit.passed !== null &&
    note(
      `${number(audit.violating_pairs)} of ${counted(audit.close_pairs, "close pair")} disagree. `,
      unexamined.length ? `Not checked: ${unexamined.join(", ")}.` : "Every row was compared.",
    );
  const scatter = auditPlot(
    audit,
    rows,
    table.list("audit_samples").find(sameCheck(audit)),
    table.list("columns"),
  );
  return checkCard(
    audit,
    rows,
    coverage,
    scatter,
    grid(rows, columns, { view: "current_anomaly_rows" }),
    grid(table.list("anomaly_pairs").filter(sameCheck(audit)), pairColumns, {
      view: "current_anomaly_pairs",
    }),
  );
}

function checksSection(table) {
  const urgency = (check) => [false, null, true].indexOf(check.passed);
  const cards = checksOf(table)
    .toSorted((a, b) => urgency(a) - urgency(b))
    .map((check) => (check.audit ? auditCard : ruleCard)(table, check));
  return section("Checks", "Declared rules and audits. Only these can fail a job.", cards);
}

function dependenciesSection(table) {
  const dependencies = table.list("dependencies");
  const columns = [
    findingColumn("Dependency"),
    figure("Exceptions", "violating_rows"),
    figure("Error", "g3", share),
    figure("Strength μ+", "mu_plus", meter),
    idColumn,
  ];
  const tolerant = [
    findingColumn("Dependency"),
    figure("Tolerance", "tolerance", share),
    figure("Exceptions", "violating_rows"),
    figure("Close pairs", "close_pairs"),
    idColumn,
  ];
  const remarks = table.list("observations").map(({ message }) => element("li", message));
  return section(
    "Dependencies",
    "Rows that agree on the left also agree on the right.",
    card(null, dependencyGraph(dependencies)),
    card(null, grid(dependencies, columns, { view: "current_dependencies" })),
    card(
      "Within a tolerance",
      grid(table.list("tolerance_dependencies"), tolerant, {
        view: "current_tolerance_dependencies",
      }),
    ),
    card("Also observed", remarks.length > 0 && element("ul", remarks)),
  );
}

function keysSection(table) {
  const exact = [findingColumn("Key"), figure("Duplicate rows", "duplicate_rows"), idColumn];
  const tolerant = [findingColumn("Key"), figure("Tolerance", "tolerance", share), idColumn];
  return section(
    "Keys",
    "Columns that tell the rows apart.",
    card(null, grid(table.list("keys"), exact, { view: "current_keys" })),
    card(
      "Within a tolerance",
      grid(table.list("tolerance_keys"), tolerant, { view: "current_tolerance_keys" }),
    ),
  );
}

function suspectsSection(table) {
  const columns = [
    rowColumn,
    column("Column", "column_name", code),
    ...valueColumns,
    column("Reason", "reason"),
    column("Finding", "label", code),
    witnessColumn,
    figure("Confidence", "confidence", meter),
  ];
  const suspects = grid(table.list("suspects"), columns, { view: "current_suspects" });
  return section(
    "Suspects",
    "Cells that are probably wrong.",
    card(null, suspects),
  );
}

function trendsSection(table) {
  const checks = [...table.list("rule_history"), ...table.list("audit_history")];
  const plots = present([
    trendPlot("Open rows of checks", checks, checkName, "open_rows", ",~r"),
    trendPlot(
      "Error of dependencies and keys",
      table.list("dependency_history"),
      (row) => row.label,
      "g3",
      ".2~%",
    ),
    trendPlot("Rows", table.list("table_history"), () => "", "row_count", ",~r"),
  ]);
  const changes = table.list("changes").map(withSummary);
  return section(
    "Trends",
    null,
    plots.length > 0 && element("div.side-by-side", plots),
    card(
      "Changes",
      grid(changes, [column("Day", "run_date"), ...changeColumns], {
        view: "changes",
        prose: true,
      }),
    ),
  );
}

function mutesSection(table) {
  const columns = [
    column("Finding", "label", code),
    column("Row", "row_key", (key) => (key ? code(key) : "all")),
    column("By", "author"),
    column("Reason", "reason"),
    momentColumn("Since", "created_at"),
    momentColumn("Until", "expires_at"),
  ];
  return section(
    "Mutes",
    null,
    card(null, grid(table.list("mutes"), columns, { view: "current_mutes" })),
  );
}

function columnsSection(table) {
  const columns = [
    column("Column", "column_name", code),
    column("Type", "data_type"),
    figure("Distinct", "distinct_count"),
    figure("NULL", "null_count"),
    column("Left out", "skipped_reason"),
  ];
  return section("Columns", null, card(null, grid(table.list("columns"), columns, { shown: 25 })));
}

function tablePage(table) {
  const parts = [
    checksSection,
    dependenciesSection,
    keysSection,
    suspectsSection,
    decisionsSection,
  ];
  const sections = present(
    [...parts, schemaSection, trendsSection, mutesSection, columnsSection].map((part) =>
      part(table),
    ),
  );
  const jump = (part) =>
    element("button", { onclick: () => part.scrollIntoView() }, part.firstChild.textContent);
  const [state, why] = caveatOf(table) ?? [table.status, table.reason];
  const older = table.published_run_id && table.published_run_id !== table.run_id;
  const facts = present([
    `job ${table.job}`,
    `source ${table.source}`,
    table.row_count != null && counted(table.row_count, "row"),
    `run ${table.run_id}, ${moment(table.finished_at)}`,
  ]);
  return [
    element(
      "header",
      element("h1", table.table_name, state !== "ok" && badge(state), checksBadge(table)),
      element("p.lead", facts.join(" · ")),
    ),
    (why || older) &&
      element(
        `p.banner.${toneOf(state)}`,
        why,
        older && ` The discoveries below are from run ${table.published_run_id}.`,
      ),
    sections.length > 1 && element("div.jumps", sections.map(jump)),
    sections,
  ];
}
