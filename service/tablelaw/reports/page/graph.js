// The picture of a table's dependencies.

const GRAPH_EDGES = 30;

/** Determinants on the left, joined to the columns that they determine on the right. */
function dependencyGraph(dependencies) {
  const edges = dependencies.slice(0, GRAPH_EDGES);
  const leftOf = (edge) => edge.column_names.slice(0, -1).join(", ") || "(one value)";
  const rightOf = (edge) => edge.column_names.at(-1);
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
        more && `the first ${edges.length}`,
      ),
    ]
  );
}
