// A list as a file for a spreadsheet.

// What a spreadsheet would run. A negative number starts alike, and is harmless.
const FORMULA = /^(?!-\d+(\.\d+)?([eE][-+]?\d+)?$)(\s*[-=+@＝＋－＠]|[\t\r\n])/;

/** NULL is an empty field, and every text is quoted. */
function csvField(value) {
  if (value == null) return "";
  if (typeof value === "number") return String(value);
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function downloadCsv(name, columns, rows) {
  const lines = [
    columns.map(({ title }) => title),
    ...rows.map((row) => columns.map(({ field }) => row[field])),
  ];
  const text = lines.map((line) => `${line.map(csvField).join(",")}\r\n`).join("");
  // Without a byte order mark, Excel does not read the file as UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  URL.revokeObjectURL(href);
}
