// A source's rows and values, as the lists show them.

// Control and format characters, and every space but the ordinary one.
const INVISIBLE = /(?! )[\p{Cc}\p{Cf}\p{Z}]/gu;

/** Text is quoted, so that a trailing space, '', 'NULL' and NULL all look different. */
function cellValue(value) {
  if (value == null) return element("span.null", "NULL");
  const escaped = value.replace(INVISIBLE, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);
  return element("code.value", NUMERAL.test(value) ? value : `'${escaped}'`);
}

const rowColumn = column("Row", "row_key", (key, row) => [
  element("code.row", key),
  row.triage === "muted" && badge("muted"),
  row.gone && badge("gone"),
]);
const witnessColumn = column("Compare with", "witness_key", code);
const seenColumn = column("First seen", "first_seen_at", (iso) =>
  element("time", iso.slice(0, 10)),
);

const CELL = "cell:";

/** Give each of the `cells` that were read a field of its own, by which a list can sort. */
function withCells(rows) {
  const names = rows.find((row) => row.cells)?.cells.map(([name]) => name) ?? [];
  const fields = (row) => names.map((name, at) => [CELL + name, row.cells?.[at][1]]);
  return rows.map((row) => ({ ...row, ...Object.fromEntries(fields(row)) }));
}

const hasValues = (row) => row.read || row.observed != null || row.expected != null;

/** A missing `expected` is NULL only beside a `witness` that holds it. */
function valueColumns(rows, witness = true) {
  const valued = rows.some(hasValues);
  const observed = (value, row) =>
    valued && !row.gone ? element("span.observed", cellValue(value)) : NOTHING;
  const expected = (value, row) =>
    value != null || (witness && row.witness_key && !row.read) ? cellValue(value) : NOTHING;
  const others = Object.keys(rows[0] ?? {}).filter((field) => field.startsWith(CELL));
  const other = (value, row) => (row.gone ? NOTHING : cellValue(value));
  return [
    ...others.map((field) => ({ ...column(field.slice(CELL.length), field, other), kept: true })),
    { ...column("Observed", "observed", observed), kept: valued },
    column("Expected", "expected", expected),
  ];
}
