// Figures and times as text, and small tools for lists.

const DAY = 86_400_000;
const NUMBERS = new Intl.NumberFormat("en", {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});
const SHARES = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 3 });
const NOTHING = "–";

const number = (value) => (value == null ? NOTHING : NUMBERS.format(value));
const share = (value) => (value == null ? NOTHING : SHARES.format(value));
const measure = (value) => (value == null ? NOTHING : value.toFixed(3));
const moment = (iso) => (iso ? `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC` : NOTHING);
const nounFor = (count, noun, plural = `${noun}s`) => (count === 1 ? noun : plural);
const counted = (count, ...nouns) => `${number(count)} ${nounFor(count, ...nouns)}`;
const sum = (rows, value) => rows.reduce((total, row) => total + value(row), 0);
const fullLength = (rows) => rows[0]?.listed_of ?? rows.length;

function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

/** The full length of rows that were cut as a separate list for each value of `field`. */
const fullLengthPer = (rows, field) =>
  sum([...groupBy(rows, (row) => row[field]).values()], fullLength);
