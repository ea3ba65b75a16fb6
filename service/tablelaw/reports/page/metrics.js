// A table's metrics, drawn with the range in which each was expected.

const METRICS_DRAWN = 4;

const metricFigure = (value, metric) => (metric.is_share ? share : number)(value);

function metricPlot(metric, past) {
  const trace = (rows, field, more) => ({
    x: rows.map((row) => row.period),
    y: rows.map((row) => row[field]),
    hoverinfo: "x+y",
    ...more,
  });
  const judged = past.filter((row) => row.expected_low != null);
  const edge = { mode: "lines", line: { width: 0 } };
  const band = `${colour("accent")}30`;
  const dots = (label, size, color) => ({ label, mode: "markers", marker: { size, color } });
  const unusual = past.filter((row) => row.unusual);
  const traces = present([
    judged.length > 0 && [
      trace(judged, "expected_low", edge),
      trace(judged, "expected_high", {
        ...dots("Expected range", 0, band),
        ...edge,
        fill: "tonexty",
        fillcolor: band,
      }),
    ],
    trace(past, "value", { ...dots("Value", 4, colour("accent")), mode: "lines+markers" }),
    unusual.length > 0 && trace(unusual, "value", dots("Unusual", 10, colour("bad"))),
  ]);
  const values = { rangemode: "tozero", tickformat: metric.is_share ? ".2~%" : ",~r" };
  return element(
    "div.card",
    { "data-anchor": metric.finding_id },
    element("h3", code(metric.label), isUnusual(metric) && badge("unusual")),
    note(metric.detail ?? metric.meaning),
    plot(metric.label, traces, dayAxis(past.map((row) => row.period)), values),
  );
}

/** Draws the unusual metrics, the table's own unless always 0, and one that is asked for. */
function metricsSection(table) {
  const history = groupBy(table.list("metric_history"), (row) => row.finding_id + row.scope);
  const metrics = table.list("metrics").map((metric) => {
    const ends = [metric.expected_low, metric.expected_high].map((end) =>
      metricFigure(end, metric),
    );
    const past = history.get(metric.finding_id + metric.scope) ?? [];
    return { ...metric, past, range: metric.expected_low == null ? null : ends.join(" to ") };
  });
  const drawable = metrics.filter(({ past }) => past.length > 1);
  const first = drawable
    .filter((each) => each.unusual || (!each.of_column && each.past.some((row) => row.value)))
    .slice(0, METRICS_DRAWN);
  const asked = drawable.filter(({ finding_id }) => finding_id === choices().get("at"));
  const plots = [...new Set([...first, ...asked])].map((each) => metricPlot(each, each.past));
  const name = (label, metric) => [
    drawable.includes(metric) ? jump({ at: metric.finding_id }, code(label)) : code(label),
    metric.unusual && badge(metric.muted ? "muted" : "unusual"),
  ];
  const columns = [
    column("Metric", "label", name),
    column("Period", "period", (day) => element("time", day)),
    figure("Value", "value", metricFigure),
    column("Expected", "range"),
    column("Meaning", "meaning"),
    idColumn("explain", "mute"),
  ];
  const options = { view: "current_metrics", shown: 5, anchorOf: (metric) => metric.finding_id };
  return section(
    "Metrics",
    "Each is compared with its own past.",
    plots.length > 0 && element("div.side-by-side", plots),
    card(null, grid("metric-list", metrics, columns, options)),
  );
}
