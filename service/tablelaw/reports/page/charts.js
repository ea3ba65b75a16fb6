// Plots, drawn by plotly.js when they come near the screen, and the dependency graph.

const GRAPH_EDGES = 30;
const SERIES_COLOURS = ["#4f5bd5", "#e08a00", "#0e9f8e", "#c2409a", "#5aa9e6", "#8a8f2a"];

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
// Plotly reads tags in its texts.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const pendingPlots = new IntersectionObserver(
  (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      pendingPlots.unobserve(target);
      // The library takes a moment to compile, which a reader of the overview need not wait for.
      if (!window.Plotly) {
        document.head.append(element("script", document.getElementById("plotly").textContent));
      }
      target.draw();
    }
  },
  { rootMargin: "600px" },
);

function plot(description, traces, xaxis, yaxis) {
  const node = element("div.plot", { role: "img", "aria-label": description });
  const axis = ({ title, unit, ...own }) => ({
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

/** An axis for a column of a table. Moments are stored as seconds since 1970. */
function columnAxis({ column_name, data_type }) {
  const isMoment = /^(date|timestamp)/i.test(data_type);
  return { title: column_name, type: isMoment ? "date" : "linear", unit: isMoment ? 1000 : 1 };
}

/** The flagged rows among ordinary ones where values were kept, else their scores alone. */
function auditPlot(audit, rows, sample, columns) {
  const typed = (name) => columns.find((c) => c.column_name === name) ?? { column_name: name };
  const isMeasured = ({ data_type }) => /int|dec|num|float|double|real|date|time/i.test(data_type);
  const determinants = audit.determinant.map(typed);
  const [x, y] = sample
    ? [determinants.find(isMeasured) ?? determinants[0], typed(audit.dependent)].map(columnAxis)
    : [`distance from the neighbours' ${audit.dependent}`, "score"].map((title) => ({
        title,
        unit: 1,
        rangemode: "tozero",
      }));
  const dots = (label, points, marker, text) => ({
    label,
    x: points.map((point) => point[0] * x.unit),
    y: points.map((point) => point[1] * y.unit),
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
  const days = {
    type: byDay ? "date" : "category",
    showgrid: false,
    tickformat: "%d %b",
    nticks: 6,
  };
  if (byDay && traces.every(({ x }) => new Date(x.at(-1)) - new Date(x[0]) < 6 * DAY))
    days.dtick = DAY;
  return card(title, plot(title, traces, days, { rangemode: "tozero", tickformat: format }));
}

/** Determinants on the left, joined to the columns that they determine on the right. */
function dependencyGraph(dependencies) {
  const edges = dependencies.slice(0, GRAPH_EDGES);
  const leftOf = (edge) => edge.determinant.join(", ") || "∅ (constant)";
  const rightOf = (edge) => edge.dependent;
  let [left, right] = [leftOf, rightOf].map((nameOf) => [...new Set(edges.map(nameOf))]);
  // Each side moves to the mean place of its partners, which undoes most crossings.
  const untangled = (names, nameOf, others, otherOf) => {
    const own = groupBy(edges, nameOf);
    const centre = (name) =>
      sum(own.get(name), (e) => others.indexOf(otherOf(e))) / own.get(name).length;
    return names.toSorted((a, b) => centre(a) - centre(b));
  };
  for (let round = 0; round < 3; round++) {
    right = untangled(right, rightOf, left, leftOf);
    left = untangled(left, leftOf, right, rightOf);
  }
  const height = (names, name) => (100 * (names.indexOf(name) + 0.5)) / names.length;
  const paths = edges.map((edge) => {
    const [from, to] = [height(left, leftOf(edge)), height(right, rightOf(edge))];
    const kind = edge.violating_rows ? "approximate" : "exact";
    return element(`path.${kind}`, { d: `M0 ${from} C50 ${from} 50 ${to} 100 ${to}` });
  });
  const light = (isLit) =>
    paths.forEach((path, i) => path.classList.toggle("dim", !isLit(edges[i])));
  const side = (selector, names, nameOf) =>
    element(
      selector,
      names.map((name) => {
        const onmouseenter = () => light((edge) => nameOf(edge) === name);
        return element(
          "span",
          { title: name, onmouseenter, onmouseleave: () => light(() => true) },
          code(name),
        );
      }),
    );
  const more = fullLength(dependencies) > edges.length;
  return (
    edges.length > 0 && [
      element(
        "div.graph",
        { style: `height: ${34 * Math.max(left.length, right.length)}px` },
        side("div.from", left, leftOf),
        element("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, paths),
        side("div.to", right, rightOf),
      ),
      element(
        "p.key",
        element("span", element("i.exact"), "exact"),
        element("span", element("i.approximate"), "with exceptions"),
        more && `the ${edges.length} strongest`,
      ),
    ]
  );
}
