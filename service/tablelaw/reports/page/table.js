// A table's page.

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
    card(null, grid("mute-list", table.list("mutes"), columns, { view: "current_mutes" })),
  );
}

function tableHeader(table) {
  const [state, why] = caveatOf(table) ?? [table.status, table.reason];
  const older = table.published_run_id && table.published_run_id !== table.run_id;
  const suspects = suspectCount(table);
  const facts = present([
    `job ${table.job}`,
    `source ${table.source}`,
    table.row_count != null && counted(table.row_count, "row"),
    `run ${table.run_id}, ${moment(table.finished_at)}`,
  ]);
  const badges = [
    state !== "ok" && badge(state),
    checksBadge(table),
    suspects > 0 && element("span.badge.warn", counted(suspects, "suspect")),
  ];
  return [
    element(
      "header",
      element("h1", table.table_name, badges),
      element("p.lead", facts.join(" · ")),
    ),
    (why || older) &&
      element(
        `p.banner.${toneOf(state)}`,
        why,
        older && ` The discoveries below are from run ${table.published_run_id}.`,
      ),
    otherAlerts(table).map((alert) =>
      element("p.banner.bad", findingLink(alert, alert.what), ": ", alert.summary),
    ),
    table.values_error && element("p.banner.warn", `No values were read. ${table.values_error}`),
  ];
}

function tablePage(table) {
  const parts = [
    ...[checksSection, ledgerSection, suspectsSection, lawsSection, columnsSection, metricsSection],
    ...[decisionsSection, schemaSection, trendsSection, mutesSection],
  ];
  const sections = present(parts.map((part) => part(table)));
  const jumps = sections.map((part) =>
    jump({ at: part.dataset.anchor }, part.firstChild.textContent),
  );
  return [
    tableHeader(table),
    jumps.length > 1 && element("nav.jumps", { "aria-label": "Sections" }, jumps),
    sections,
  ];
}
