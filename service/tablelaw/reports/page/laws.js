// A table's discovered laws and its columns. Their sentences and headings come with the data.

const exceptions = (rows) => (rows ? element("span.exceptions", number(rows)) : number(rows));
const lawBadges = (law) => [
  law.declared && badge("declared"),
  law.accepted_as_rule && badge("rule"),
  law.muted && badge("muted"),
];
const lawSteps = (law) =>
  present(["explain", law.violating_rows > 0 && "export", "accept", "mute"]);

function lawsCard(laws) {
  const [{ kind, heading }] = laws;
  const columns = [
    column("Law", "sentence", (sentence, law) => [sentence, lawBadges(law)]),
    figure("Exceptions", "violating_rows", exceptions),
    figure("Of rows", "compared_rows"),
    column("Id", "finding_id", (_, law) => idButton(law, lawSteps(law))),
  ];
  const options = {
    view: "current_findings",
    length: fullLengthPer(laws, "kind"),
    anchorOf: (law) => law.finding_id,
  };
  const graph = kind === "dependency" && dependencyGraph(laws);
  return card(heading, graph, grid(kind, laws, columns, options));
}

function lawsSection(table) {
  const laws = table.list("findings").filter((law) => !law.of_column);
  const neighbours = report.tables.filter((other) => schemaOf(other) === schemaOf(table));
  const remarks = table.list("observations").map(({ message }) => element("li", message));
  return section(
    "Laws",
    "What the rows were found to obey. Click an id for the commands that explain, accept or mute it.",
    card(null, mapAround(table.table_name, neighbours, referencesOf(neighbours))),
    [...groupBy(laws, (law) => law.heading).values()].map(lawsCard),
    card("Also observed", remarks.length > 0 && element("ul", remarks)),
  );
}

const columnLaw = (law) =>
  element(
    "div.column-law",
    { "data-anchor": law.finding_id },
    element(
      "span",
      law.sentence,
      law.violating_rows > 0 &&
        element("span.exceptions", `, except in ${counted(law.violating_rows, "row")}`),
      lawBadges(law),
    ),
    idButton(law, lawSteps(law)),
  );

function columnsSection(table) {
  const laws = table.list("findings").filter((law) => law.of_column);
  const byColumn = groupBy(laws, (law) => law.column_names[0]);
  const rows = table.list("columns").map((profile) => {
    const laws = byColumn.get(profile.column_name) ?? [];
    return { ...profile, laws, said: laws.map((law) => law.sentence).join("; ") || null };
  });
  const columns = [
    column("Column", "column_name", code),
    column("Type", "data_type"),
    figure("Distinct", "distinct_count"),
    figure("NULL", "null_count"),
    column("Laws", "said", (_, row) => row.laws.map(columnLaw)),
    column("Left out", "skipped_reason"),
  ];
  const options = { shown: rows.length, anchorOf: (row) => `column:${row.column_name}` };
  return section(
    "Columns",
    null,
    card(
      null,
      grid("column-list", rows, columns, options),
      cutNotice(laws.length, fullLengthPer(laws, "kind"), "current_findings"),
    ),
  );
}
