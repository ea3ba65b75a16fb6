// A table's decision tables and schema advice.

const OPEN_DEPTH = 2;

function treeBranch(node, childrenOf) {
  const children = childrenOf.get(node.node) ?? [];
  const outcome =
    node.split_column === null
      ? ["→ ", element("strong", cellValue(node.prediction))]
      : element("span.outcome", "split by ", code(node.split_column));
  const right =
    node.split_column === null ? `, ${share(node.correct_rows / node.row_count)} right` : "";
  const line = [
    code(node.branch ?? "all rows"),
    " ",
    outcome,
    element("span.outcome", ` · ${counted(node.row_count, "row")}${right}`),
  ];
  if (children.length === 0) return element("div.leaf", line);
  const below = children.map((child) => treeBranch(child, childrenOf));
  return element("details", { open: node.depth < OPEN_DEPTH }, element("summary", line), below);
}

function treeCard(tree, nodes) {
  if (!tree || nodes.length === 0) return null;
  const unpruned = tree.pruned_columns.length
    ? `; ${share(tree.unpruned_accuracy)} with ${tree.pruned_columns.join(", ")} allowed back in`
    : "";
  return card(
    "Decision tree",
    tree.accuracy != null &&
      note(
        `Right on ${share(tree.accuracy)} of ${counted(tree.held_out_rows, "held-out row")}${unpruned}.`,
      ),
    element(
      "div.tree.scroll",
      treeBranch(
        nodes[0],
        groupBy(nodes, (node) => node.parent),
      ),
    ),
    fullLength(nodes) > nodes.length &&
      note(
        `The top ${nodes.length} of ${number(fullLength(nodes))} nodes; all are in `,
        code("current_tree_nodes"),
        ".",
      ),
  );
}

function decisionCards(table, decision) {
  const own = (name) => table.list(name).filter((row) => row.entry === decision.entry);
  const reducts = [
    column("Columns that suffice", "label", (label, row) => [
      code(label),
      row.greedy && badge("greedy"),
    ]),
  ];
  const attributes = [
    column("Condition", "column_name", code),
    column("Role", "role", badge),
    figure("Significance", "significance", measure),
  ];
  const rules = [
    column("Kind", "kind", badge),
    column("Rule", "label", code),
    figure("Support", "support"),
    figure("Certainty", "certainty", meter),
    figure("Coverage", "coverage", share),
  ];
  const settled =
    decision.gamma == null
      ? ""
      : `The conditions settle it in ${share(decision.gamma)} of ${counted(decision.row_count, "row")}. `;
  return [
    element(
      "h3",
      decision.decision === null
        ? "What tells the rows apart"
        : ["What decides ", code(decision.decision)],
    ),
    note(settled, `Criterion: ${decision.criterion.replace("_", " ")}. `, decision.reason),
    element(
      "div.side-by-side",
      card(
        decision.complete ? "All reducts" : "Some reducts",
        grid(`reducts-${decision.entry}`, own("reducts"), reducts, { view: "current_reducts" }),
      ),
      card(
        "Conditions",
        grid(`attributes-${decision.entry}`, own("attributes"), attributes, {
          view: "current_attributes",
        }),
      ),
    ),
    card(
      "Rules",
      grid(`decision_rules-${decision.entry}`, own("decision_rules"), rules, {
        view: "current_decision_rules",
      }),
    ),
    treeCard(own("trees")[0], own("tree_nodes")),
  ];
}

const decisionsSection = (table) =>
  section(
    "Decisions",
    null,
    table.list("decisions").map((decision) => decisionCards(table, decision)),
  );

function schemaSection(table) {
  const [advice] = table.list("normal_forms");
  if (!advice) return null;
  const names = (columns) => code(columns.join(", "));
  const obstacles = table.list("schema_dependencies").filter((row) => row.role === "violation");
  const parts = [
    column("Table", "part_name", code),
    column("Key", "key_columns", names),
    column("Columns", "column_names", names),
  ];
  const lossy = advice.lossless
    ? ""
    : " Some rows break them, and must be mended before the table is split.";
  return section(
    "Schema advice",
    `By its ${advice.basis} dependencies the table is in ${advice.normal_form}.${lossy}`,
    element(
      "div.side-by-side",
      card(
        "In the way of the next normal form",
        grid("obstacles", obstacles, [
          column("Dependency", "label", code),
          figure("Exceptions", "violating_rows"),
        ]),
      ),
      card(
        "Candidate keys",
        grid(
          "candidate-keys",
          table.list("candidate_keys"),
          [column("Key", "label", code), figure("Duplicate rows", "duplicate_rows")],
          { view: "current_candidate_keys" },
        ),
      ),
    ),
    card(
      "In third normal form",
      grid("parts", table.list("schema_parts"), parts, { view: "current_schema_parts" }),
      advice.ddl &&
        element("details", element("summary", "SQL"), element("pre.scroll", advice.ddl)),
    ),
  );
}
