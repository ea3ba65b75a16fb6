// Lays a graph out in columns, after Sugiyama, Tagawa and Toda. Edges lead to the right.

const BOX_WIDTH = 184;
const COLUMN_GAP = 52;
const ROW_GAP = 14;

/** Put each node right of all that lead to it. An edge that closes a cycle is passed over. */
function assignColumns(nodes, edges) {
  const incoming = groupBy(edges, (edge) => edge.to);
  const onPath = new Set();
  function visit(node) {
    if (node.column !== undefined) return node.column;
    onPath.add(node);
    const before = (incoming.get(node) ?? []).filter((edge) => !onPath.has(edge.from));
    node.column = 1 + Math.max(-1, ...before.map((edge) => visit(edge.from)));
    onPath.delete(node);
    return node.column;
  }
  nodes.forEach(visit);
}

/** The nodes that an edge passes from left to right, with a gap in each column between its ends. */
function routeOf({ from, to }) {
  const [left, right] = from.column < to.column ? [from, to] : [to, from];
  const gap = (_, index) => ({ column: left.column + 1 + index, height: 0 });
  return [left, ...Array.from({ length: right.column - left.column - 1 }, gap), right];
}

const heightOfColumn = (nodes) => sum(nodes, (node) => node.height + ROW_GAP) - ROW_GAP;

function stack(nodes, height) {
  let y = (height - heightOfColumn(nodes)) / 2;
  for (const node of nodes) {
    Object.assign(node, { x: node.column * (BOX_WIDTH + COLUMN_GAP), y });
    y += node.height + ROW_GAP;
  }
}

/** Nodes have a `height` and get `x` and `y`; edges get a `route`. Returns the whole size. */
function layOut(nodes, edges) {
  assignColumns(nodes, edges);
  for (const edge of edges) edge.route = routeOf(edge);
  const all = new Set([...nodes, ...edges.flatMap((edge) => edge.route)]);
  const columns = [...groupBy(all, (node) => node.column).values()];
  columns.sort(([a], [b]) => a.column - b.column);
  const steps = edges.flatMap(({ route }) => route.slice(1).map((node, at) => [route[at], node]));
  const height = Math.max(...columns.map(heightOfColumn));
  for (const own of columns) stack(own, height);
  // Each node moves to the mean place of its neighbours on one side, which undoes most crossings.
  for (const side of [0, 1, 0, 1, 0]) {
    const centre = (node) => {
      const others = steps.filter((step) => step[1 - side] === node).map((step) => step[side]);
      const near = others.length ? others : [node];
      return sum(near, (other) => other.y + other.height / 2) / near.length;
    };
    for (const own of side ? columns.toReversed() : columns) {
      own.sort((a, b) => centre(a) - centre(b));
      stack(own, height);
    }
  }
  return { width: columns.length * (BOX_WIDTH + COLUMN_GAP) - COLUMN_GAP, height };
}
