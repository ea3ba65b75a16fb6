// Reads the data, and shows the page that the address names.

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
    const alone = namesakes.get(table.table_name).length === 1;
    table.title = alone ? table.table_name : `${table.table_name} (${table.job}, ${table.source})`;
    table.href = `#${[table.job, table.source, table.table_name].map(encodeURIComponent).join("/")}`;
    table.stale = isStale(table, new Date(report.written_at));
  }
  return report;
}

function sidebar(tables) {
  const links = tables.map((table) =>
    element(
      "a",
      { href: table.href, title: table.title },
      element(`i.dot.${toneOfTable(table)}`),
      element("span", table.title),
    ),
  );
  const oninput = ({ target }) => {
    for (const link of links)
      link.hidden = !link.title.toLowerCase().includes(target.value.toLowerCase());
  };
  return present([
    element("a.brand", { href: "#" }, "tablelaw"),
    element("a.home", { href: "#" }, "Overview"),
    tables.length > FIRST_ROWS &&
      element("input", {
        type: "search",
        placeholder: "Find a table",
        "aria-label": "Find a table",
        oninput,
      }),
    element("div.tables", element("p.eyebrow", counted(tables.length, "table")), links),
  ]);
}

function show(report) {
  const table = report.tables.find(({ href }) => href === location.hash);
  const page = document.getElementById("page");
  pendingPlots.disconnect();
  for (const drawn of page.querySelectorAll(".js-plotly-plot")) Plotly.purge(drawn);
  page.replaceChildren(...present([table ? tablePage(table) : overviewPage(report)]));
  for (const link of document.querySelectorAll("#sidebar a:not(.brand)")) {
    link.ariaCurrent = link.getAttribute("href") === (table?.href ?? "#") ? "page" : null;
  }
  document.title = `${table?.title ?? "Overview"} · tablelaw report`;
  scrollTo(0, 0);
}

const report = readReport();
document.getElementById("sidebar").append(...sidebar(report.tables));
addEventListener("hashchange", () => show(report));
show(report);
