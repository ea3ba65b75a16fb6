// How a table and its checks stand.

const VERDICTS = ["failed", "warning", "not checked", "muted", "passed"];

const checksOf = (table) => [...table.list("rules"), ...table.list("audits")];
const checksThatAre = (verdict) => (table) =>
  checksOf(table).filter((check) => verdictOf(check) === verdict);
const [failing, warning, unchecked, muted] = VERDICTS.map(checksThatAre);
const openSuspects = (table) => table.list("suspects").filter((cell) => cell.triage === "open");
const suspectCount = (table) => fullLength(openSuspects(table));
const openGroups = (table) => table.list("ledger_groups").filter((group) => !group.muted);
const groupCount = (table) => fullLengthPer(openGroups(table), "test");
const alertsOf = (table) =>
  table.list("changes").filter((change) => change.latest && change.severity === "alert");
const isUnusual = (metric) => metric.unusual && !metric.muted;

function verdictOf(check) {
  if (check.passed === null) return "not checked";
  if (!check.passed) return check.severity === "warn" ? "warning" : "failed";
  return check.muted || check.muted_rows ? "muted" : "passed";
}

const checkName = (check) =>
  check.audit ? `${check.audit}: ${check.label}` : (check.name ?? check.sentence ?? check.label);

const checkOutcome = (check) =>
  (check.passed === null ? check.reason : check.detail) +
  (check.muted_rows ? `; ${counted(check.muted_rows, "row")} muted` : "");

/** Not read for two days, and for twice its longest recent pause between runs. */
function isStale(table, now) {
  const days = table
    .list("table_history")
    .slice(-8)
    .map((run) => new Date(run.run_date));
  const pause = Math.max(DAY, ...days.slice(1).map((day, i) => day - days[i]));
  return !table.missing && now - new Date(table.finished_at) > 2 * pause;
}

/** Why a table's findings cannot be taken at face value, as [word, explanation], or null. */
function caveatOf(table) {
  if (table.missing && table.status !== "failed") return null;
  if (table.status !== "ok") return [table.status, table.reason];
  if (table.stale) return ["stale", `Last read ${moment(table.finished_at)}.`];
  if (table.filtered)
    return ["filtered", "Row security may hide rows, and a hidden row can fake a key."];
  return null;
}

/** A table is green only if nothing on its page speaks against it. */
function toneOfTable(table) {
  const alerted = alertsOf(table).length && !table.missing;
  if (table.status === "failed" || failing(table).length || alerted) return "bad";
  if (table.missing) return "plain";
  const doubts = [
    [unchecked, warning, openSuspects, openGroups].map((pick) => pick(table)),
    table.list("references").filter(orphansOf),
    table.list("metrics").filter(isUnusual),
  ];
  if (caveatOf(table) || present(doubts).length) return "warn";
  return muted(table).length ? "plain" : "good";
}

function checksBadge(table) {
  const [all, failed, notMade, warned, silent] = [checksOf, failing, unchecked, warning, muted].map(
    (pick) => pick(table).length,
  );
  if (failed) return element("span.badge.bad", `${failed} of ${all} failing`);
  if (notMade) return element("span.badge.warn", `${notMade} of ${all} not made`);
  if (warned) return element("span.badge.warn", counted(warned, "warning"));
  if (silent) return element("span.badge.plain", `0 failing, ${silent} muted`);
  return all ? element("span.badge.good", `${all} passing`) : null;
}
