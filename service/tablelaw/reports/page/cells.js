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

const hasValues = (row) => row.read || row.observed != null || row.expected != null;
const namedValues = (cells) =>
  cells?.map(([name, value]) => element("div", `${name} `, cellValue(value)));

/** A missing `expected` is NULL only beside a `witness` that holds it. */
function valueColumns(rows, witness = true) {
  const valued = rows.some(hasValues);
  const observed = (value, row) =>
    valued && !row.gone ? element("span.observed", cellValue(value)) : NOTHING;
  const expected = (value, row) =>
    value != null || (witness && row.witness_key && !row.read) ? cellValue(value) : NOTHING;
  return [
    column("Values", "cells", namedValues),
    { ...column("Observed", "observed", observed), kept: valued },
    column("Expected", "expected", expected),
  ];
}
