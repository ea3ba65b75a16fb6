// Reads the data, and shows the page that the address names.

const LISTS_WITH_IDS = ["rules", "audits", "findings", "metrics", "ledger_groups"];

function readReport() {
  const report = JSON.parse(document.getElementById("data").textContent);
  const namesakes = groupBy(report.tables, (table) => table.table_name);
  for (const table of report.tables) {
    const unpacked = {};
    table.list = (name) => {
      const { names, rows } = table.lists?.[name] ?? { rows: [] };
      const record = (row) => Object.fromEntries(names.map((key, i) => [key, row[i]]));
      return (unpacked[name] ??= rows.map(record));
    };
    let byId;
    table.finding = (id) => {
      const all = () => LISTS_WITH_IDS.flatMap(table.list);
      return (byId ??= groupBy(all(), (row) => row.finding_id)).get(id)?.[0];
    };
    const alone = namesakes.get(table.table_name).length === 1;
    table.title = alone ? table.table_name : `${table.table_name} (${table.job}, ${table.source})`;
    table.href = `#${[table.job, table.source, table.table_name].map(encodeURIComponent).join("/")}`;
    table.stale = isStale(table, new Date(report.written_at));
  }
  return report;
}

/** A report is judged when it is written, so one that is opened days later must say so. */
function notices({ written_at, values_read }) {
  const days = Math.floor((Date.now() - new Date(written_at)) / DAY);
  const age = `This report is ${counted(days, "day")} old. For the newest findings, run `;
  const values = `The cell values were read from the source on ${moment(written_at)}.`;
  return [
    days > 0 && element("p.banner.warn", age, command("report")),
    values_read && element("p.banner.info", values, " They may have changed since the run."),
  ];
}

function show() {
  const table = report.tables.find(({ href }) => href === pageAddress());
  pendingPlots.disconnect();
  for (const drawn of page.querySelectorAll(".js-plotly-plot")) Plotly.purge(drawn);
  const parts = [notices(report), table ? tablePage(table) : overviewPage(report)];
  page.replaceChildren(...present(parts));
  for (const entry of document.querySelectorAll("#sidebar a:not(.brand)")) {
    entry.ariaCurrent = entry.getAttribute("href") === (table?.href ?? "#") ? "page" : null;
  }
  document.title = `${table?.title ?? "Overview"} · tablelaw report`;
  if (!reveal(choices().get("at"))) scrollTo(0, 0);
}

const report = readReport();
const page = document.getElementById("page");
document.getElementById("sidebar").append(...sidebar(report.tables));
document.getElementById("skip").onclick = (event) => {
  event.preventDefault();
  page.focus();
};
addEventListener("hashchange", () => {
  page.focus({ preventScroll: true });
  show();
});
addEventListener("beforeprint", preparePlotsForPrint);
addEventListener("afterprint", releasePlotsAfterPrint);
show();
