// Plots, drawn by plotly.js when they come near the screen or are printed.

const SERIES_COLOURS = ["#4f5bd5", "#e08a00", "#0e9f8e", "#c2409a", "#5aa9e6", "#8a8f2a"];

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
// Plotly reads tags in its texts.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

function drawPlot(node) {
  pendingPlots.unobserve(node);
  // The library takes a moment to compile, which a reader of the overview need not wait for.
  if (!window.Plotly) {
    document.head.append(element("script", document.getElementById("plotly").textContent));
  }
  node.draw();
}

const pendingPlots = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && drawPlot(target)),
  { rootMargin: "600px" },
);

/** Draw every plot now, and let it scale to the paper. */
function preparePlotsForPrint() {
  document.querySelectorAll(".plot:not(.js-plotly-plot)").forEach(drawPlot);
  for (const svg of document.querySelectorAll(".plot .main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
}

function releasePlotsAfterPrint() {
  for (const svg of document.querySelectorAll(".plot .main-svg")) svg.removeAttribute("viewBox");
}

function plot(description, traces, xaxis, yaxis) {
  const node = element("div.plot", { role: "img", "aria-label": description });
  const axis = ({ title, ...own }) => ({
    title: { text: plain(title ?? ""), standoff: 8 },
    gridcolor: colour("line"),
    zeroline: false,
    automargin: true,
    ticklabelstandoff: 6,
    ...own,
  });
  const layout = () => ({
    xaxis: axis(xaxis),
    yaxis: axis(yaxis),
    margin: { l: 10, r: 10, t: 10, b: 10 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: colour("soft") },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    showlegend: false,
    hovermode: "closest",
    // On a touch screen, dragging must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  });
  node.draw = () =>
    Plotly.newPlot(node, traces, layout(), { responsive: true, displayModeBar: false });
  pendingPlots.observe(node);
  // Plotly's own legend would squeeze the plot to make room for long names.
  const entry = ({ label, marker }) =>
    element("span", element("i.dot", { style: `--tone: ${marker.color}` }), label);
  return [node, element("p.key", traces.filter((trace) => trace.label).map(entry))];
}

const columnAxis = ({ column_name, data_type }) => ({
  title: column_name,
  type: /^(date|timestamp)/i.test(data_type) ? "date" : "linear",
});

/** Moments are stored as seconds since 1970. Plotly would show a number in the reader's zone. */
const onAxis = ({ type }, value) => (type === "date" ? new Date(value * 1000).toJSON() : value);

/** The flagged rows among ordinary ones where values were kept, else their scores alone. */
function auditPlot(audit, rows, sample, columns) {
  const typed = (name) => columns.find((c) => c.column_name === name) ?? { column_name: name };
  const isMeasured = ({ data_type }) => /int|dec|num|float|double|real|date|time/i.test(data_type);
  const determinants = audit.determinant.map(typed);
  const [x, y] = sample
    ? [determinants.find(isMeasured) ?? determinants[0], typed(audit.dependent)].map(columnAxis)
    : [`distance from the neighbours' ${audit.dependent}`, "score"].map((title) => ({
        title,
        rangemode: "tozero",
      }));
  const dots = (label, points, marker, text) => ({
    label,
    x: points.map((point) => onAxis(x, point[0])),
    y: points.map((point) => onAxis(y, point[1])),
    mode: "markers",
    marker,
    text,
    hoverinfo: text ? "text" : "x+y",
  });
  const pointOf = (row) => (sample ? row.point : [Math.abs(row.impact), row.score]);
  const traces = [...groupBy(rows.filter(pointOf), (row) => row.triage)].map(([triage, own]) =>
    dots(
      triage === "muted" ? "Muted" : "Flagged",
      own.map(pointOf),
      { size: 9, symbol: "diamond", color: colour(triage === "muted" ? "soft" : "bad") },
      own.map((row) => `${plain(row.row_key)}<br>score ${number(row.score)}`),
    ),
  );
  if (sample) {
    traces.unshift(
      dots("Sample of rows", sample.points, { size: 5, opacity: 0.45, color: colour("accent") }),
    );
  }
  return traces.length > 0 && plot(`${y.title} against ${x.title}`, traces, x, y);
}

/** A line for each series, by run date; of several runs on a day, the last counts. */
function trendPlot(title, rows, seriesOf, field, format) {
  if (new Set(rows.map((row) => row.run_id)).size < 2) return null;
  const byDay = new Set(rows.map((row) => row.run_date)).size > 1;
  const traces = [...groupBy(rows, seriesOf)].map(([label, own], index) => {
    const points = new Map(
      own.map((row) => [byDay ? row.run_date : `run ${row.run_id}`, row[field]]),
    );
    const [x, y] = [[...points.keys()], [...points.values()]];
    const marker = { size: 5, color: SERIES_COLOURS[index % SERIES_COLOURS.length] };
    return {
      label,
      x,
      y,
      mode: "lines+markers",
      marker,
      text: plain(label),
      hoverinfo: "x+y+text",
    };
  });
  const runs = byDay
    ? dayAxis(traces.flatMap(({ x }) => x))
    : { type: "category", showgrid: false };
  return card(title, plot(title, traces, runs, { rangemode: "tozero", tickformat: format }));
}

function dayAxis(days) {
  const times = days.map((day) => new Date(day));
  const few = Math.max(...times) - Math.min(...times) < 6 * DAY;
  return { type: "date", showgrid: false, tickformat: "%d %b", nticks: 6, dtick: few ? DAY : null };
}
