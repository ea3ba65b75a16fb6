// The cells of a table that are probably wrong.

function suspectsGrid(name, table, cells) {
  // A suspect that stems from no listed law has its column's name as its label.
  const lawOf = (cell) => (cell.label === cell.column_name ? null : nameOf(table, cell));
  const rows = cells.map((cell) => about(table, { ...cell, law: lawOf(cell) }));
  const columns = [
    rowColumn,
    column("Column", "column_name", code),
    ...valueColumns(rows, false),
    column("Reason", "reason"),
    column("Law", "law", (law, row) => (law ? findingLink(row, law) : NOTHING)),
    // Values say more than the row that has them, and need the room.
    ...(rows.some(hasValues) ? [] : [witnessColumn]),
    figure("Chance", "confidence", share),
    idColumn("explain", "muteRow"),
  ];
  return grid(name, rows, columns, { view: "current_suspects" });
}

function suspectsSection(table) {
  const open = openSuspects(table);
  const silent = table.list("suspects").filter((cell) => cell.triage !== "open");
  const bare = !report.values_read && !open.some(hasValues);
  return section(
    "Suspects",
    "Cells that are probably wrong, the likeliest first. Click an id for that cell's commands.",
    open.length > 0 &&
      card(
        null,
        suspectsGrid("suspect-list", table, open),
        steps([
          ["Start with the first", command("explain", open[0].finding_id)],
          ...(bare ? [["Show the values here", command("report", "--values")]] : []),
        ]),
      ),
    silent.length > 0 &&
      element(
        "details.card",
        element("summary", counted(fullLength(silent), "muted suspect")),
        suspectsGrid("muted-suspects", table, silent),
      ),
  );
}
