// The map of a schema: its tables, with their keys and the references between them.

const MOST_TABLES_DRAWN = 16;
const MOST_NEIGHBOURS = 8;
// These match the style sheet.
const TITLE_HEIGHT = 30;
const LINE_HEIGHT = 20;

const orphansOf = (reference) => (reference.muted ? 0 : reference.orphan_rows);
const endsOf = (reference) => [reference.table.table_name, reference.referenced_table];
const schemaOf = (table) => `${table.job}, ${table.source}`;

/** The references of these tables, those with most orphans first. */
const referencesOf = (tables) =>
  tables
    .flatMap((table) => table.list("references").map((each) => about(table, each)))
    .sort((a, b) => orphansOf(b) - orphansOf(a));

function referenceLine(reference) {
  const orphans = reference.orphan_rows > 0 && counted(reference.orphan_rows, "orphan");
  const own = reference.referenced_table === reference.table.table_name;
  const line = link(
    reference.table,
    reference.finding_id,
    element("span", reference.key_columns.join(", "), own && " ↺"),
    orphans && element(orphansOf(reference) ? "strong.orphans" : "strong", orphans),
  );
  line.title = reference.label;
  return line;
}

/** The key that is shown is one that a reference names, or else the first that was found. */
function mapNode(name, tables, references) {
  const table = tables.find((each) => each.table_name === name);
  const key =
    references.find((each) => each.referenced_table === name)?.referenced_columns ??
    table?.list("findings").find((law) => law.kind === "key")?.column_names;
  const own = references.filter((each) => each.table.table_name === name);
  const keyLine = key && element("div", element("span", key.join(", ")), element("em", "key"));
  const lines = present([keyLine, own.map(referenceLine)]);
  const first = TITLE_HEIGHT + LINE_HEIGHT * (lines.length - own.length + 0.5);
  const levelOf = (reference) => first + LINE_HEIGHT * own.indexOf(reference);
  return { name, table, lines, levelOf, height: TITLE_HEIGHT + LINE_HEIGHT * lines.length + 6 };
}

/** A line from the child's column to the parent's name, where it ends in an arrow. */
function mapEdge({ from, to, route, reference }) {
  const level = (node) =>
    node.y + (node === from ? from.levelOf(reference) : node === to ? TITLE_HEIGHT / 2 : 0);
  const curves = route.slice(1).map((node, at) => {
    const [before, bend] = [level(route[at]), node.x - COLUMN_GAP / 2];
    return `H${node.x - COLUMN_GAP} C${bend} ${before} ${bend} ${level(node)} ${node.x} ${level(node)}`;
  });
  const [tip, back] = route[0] === from ? [to.x, -6] : [to.x + BOX_WIDTH, 6];
  const arrow = `M${tip + back} ${level(to) - 4} l${-back} 4 l${back} 4`;
  const d = `M${route[0].x + BOX_WIDTH} ${level(route[0])} ${curves.join(" ")} ${arrow}`;
  return element(orphansOf(reference) ? "path.bad" : "path.plain", { d });
}

/** `titleOf(node)` makes the name at the top of a table's box. */
function mapPicture(tables, references, titleOf) {
  const names = [...new Set(references.flatMap(endsOf))];
  const nodes = new Map(names.map((name) => [name, mapNode(name, tables, references)]));
  const edges = references
    .map((reference) => [reference, ...endsOf(reference).map((name) => nodes.get(name))])
    .map(([reference, from, to]) => ({ reference, from, to }))
    .filter(({ from, to }) => from !== to);
  const { width, height } = layOut([...nodes.values()], edges);
  const paths = edges.map(mapEdge);
  const light = (isLit) =>
    paths.forEach((path, at) => path.classList.toggle("dim", !isLit(edges[at])));
  const box = (node) =>
    element(
      "div.box",
      {
        style: `left: ${node.x}px; top: ${node.y}px; width: ${BOX_WIDTH}px; height: ${node.height}px`,
        onmouseenter: () => light(({ from, to }) => from === node || to === node),
        onmouseleave: () => light(() => true),
      },
      element("h4", { title: node.name }, titleOf(node)),
      node.lines,
    );
  const style = `width: ${width}px; height: ${height}px; --width: ${width}`;
  const picture = element(
    "div.map",
    { style },
    element("svg", paths),
    [...nodes.values()].map(box),
  );
  return element("div.scroll", picture);
}

const linkToTable = ({ table, name }) => (table ? link(table, null, name) : name);

/** One table between its children and its parents. */
function mapAround(name, tables, references, titleOf = linkToTable) {
  const sides = [0, 1].map((end) => references.filter((each) => endsOf(each)[end] === name));
  const drawn = [...new Set(sides.flatMap((side) => side.slice(0, MOST_NEIGHBOURS)))];
  const left = new Set(sides.flat()).size - drawn.length;
  const rest = `${counted(left, "more reference")} of ${name}, with no more orphans than these`;
  return (
    drawn.length > 0 && [
      mapPicture(tables, drawn, titleOf),
      left > 0 && note(`Not drawn: ${rest}. The overview lists them all.`),
    ]
  );
}

/** A large schema is drawn around one table at a time, at first the one with most to show. */
function mapToExplore(anchor, tables, references) {
  const ends = groupBy(references.flatMap(endsOf), (name) => name);
  const busiest = [...ends.values()].sort((a, b) => b.length - a.length)[0][0];
  const usual = orphansOf(references[0]) ? endsOf(references[0])[0] : busiest;
  const name = ends.has(choices().get(anchor)) ? choices().get(anchor) : usual;
  const around = (other) => ({ [anchor]: other, at: anchor });
  const onchange = ({ target }) => (location.hash = addressWith(around(target.value)));
  const option = (value) => element("option", { value, selected: value === name }, value);
  const names = [...ends.keys()].sort(COLLATOR.compare);
  const titleOf = (node) =>
    node.name === name ? linkToTable(node) : jump(around(node.name), node.name);
  return element(
    "div",
    { "data-anchor": anchor },
    note(
      `${number(ends.size)} tables are linked. Click a neighbour to move to it, or `,
      element("label", "show ", element("select", { onchange }, names.map(option))),
    ),
    mapAround(name, tables, references, titleOf),
  );
}

function mapSection(allTables) {
  const schemas = [...groupBy(allTables, schemaOf)];
  const maps = schemas.map(([schema, tables], index) => {
    const references = referencesOf(tables);
    if (references.length === 0) return null;
    const linked = new Set(references.flatMap(endsOf));
    const alone = tables.filter((table) => !linked.has(table.table_name)).length;
    return card(
      schemas.length > 1 && schema,
      linked.size > MOST_TABLES_DRAWN
        ? mapToExplore(`map-${index + 1}`, tables, references)
        : mapPicture(tables, references, linkToTable),
      alone > 0 && note(`${counted(alone, "more table has", "more tables have")} no reference.`),
    );
  });
  const columns = [
    tableColumn,
    column("Reference", "label", (label, row) => [label, lawBadges(row)]),
    figure("Orphans", "orphan_rows", exceptions),
    figure("Missing keys", "missing_keys"),
    figure("Of rows", "compared_rows"),
    idColumn("explain", "export", "accept", "mute"),
  ];
  return section(
    "Map",
    "An arrow leads from a column to the table that it refers to. An orphan is a row with no match there.",
    maps,
    card(null, grid("references", referencesOf(allTables), columns, { shown: 5 })),
  );
}
