// The commands that a reader may run next, each ready to paste into a shell.

const shellWord = (word) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** Each names the store that the report was written from. */
const command = (...words) =>
  element("code.command", ["tablelaw", ...words, ...report.options].map(shellWord).join(" "));

const STEPS = {
  explain: ({ finding_id }) => ["See why", command("explain", finding_id)],
  accept: ({ finding_id }) => ["Make it a rule", command("accept", finding_id)],
  export: ({ finding_id }) => ["Get the rows", command("export", finding_id, "-o", "rows.xlsx")],
  mute: ({ finding_id }) => ["Silence it", command("mute", finding_id)],
  muteRow: (row) => ["Silence this row", command("mute", row.finding_id, "--row", row.row_json)],
};

/** Each of the `lines` is a purpose and its command. */
const steps = (lines) =>
  element(
    "dl.steps",
    lines.map(([purpose, line]) => [element("dt", purpose), element("dd", line)]),
  );
const nextSteps = (finding, names) => steps(names.map((name) => STEPS[name](finding)));

/** A finding's id, as a button that shows the commands for it below its row of a list. */
function idButton(finding, names) {
  let below;
  function onclick() {
    const row = button.closest("tr");
    const cell = () => element("td", { colspan: row.cells.length }, nextSteps(finding, names));
    below ??= element("tr.next", cell());
    if (below.isConnected) below.remove();
    else row.after(below);
    button.ariaExpanded = below.isConnected;
  }
  const attributes = { onclick, "aria-expanded": "false", title: "Show the commands" };
  const button = element("button.id", attributes, code(finding.finding_id.slice(0, 8)));
  return button;
}

const idColumn = (...names) => column("Id", "finding_id", (id, row) => id && idButton(row, names));
