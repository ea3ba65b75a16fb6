// What needs attention tonight, with each cause listed once.

/** Jobs whose last run went wrong in a way that none of their tables shows. */
function jobFaults(runs, tables) {
  const shownByTable = (run) =>
    tables.some(
      (table) =>
        table.run_id === run.run_id && (table.status === "failed" || unchecked(table).length),
    );
  return [
    ...groupBy(
      runs.filter((run) => run.finished_at),
      (run) => run.job,
    ).values(),
  ]
    .map(([newest]) => newest)
    .filter((run) => ["failed", "stopped", "died"].includes(run.status) && !shownByTable(run))
    .map((run) => ({ state: run.status, title: `job ${run.job}`, why: run.reason }));
}

const NEWS = { broken: " (new in the last run)", worse: " (worse than in the run before)" };

function checkRow(table, check) {
  const alert = alertsOf(table).find(({ finding_id }) => finding_id === check.finding_id);
  return about(table, {
    state: verdictOf(check),
    finding_id: check.finding_id,
    what: checkName(check),
    why: checkOutcome(check) + (NEWS[alert?.change] ?? ""),
  });
}

/** The alerts that no row about a check or about the table's state tells of already. */
function otherAlerts(table) {
  const told = (change) =>
    change.kind === "table" ? caveatOf(table) : ["rule", "audit"].includes(change.kind);
  return alertsOf(table)
    .filter((change) => !told(change))
    .map((change) => worded(table, change));
}

/** A metric raises an alert once, so on later nights the first that is still unusual stands in. */
function lastingMetric(table) {
  const metric = table.list("metrics").find(isUnusual);
  if (!metric || alertsOf(table).length) return [];
  const { finding_id, label, detail } = metric;
  return [about(table, { state: "unusual", finding_id, what: label, why: detail })];
}

/** The rows of the list, in groups that the headline counts. */
function attentionOf({ tables, runs }) {
  const ofChecks = (pick) =>
    tables.flatMap((table) => pick(table).map((check) => checkRow(table, check)));
  const ofTables = tables.filter(caveatOf).map((table) => {
    const [state, why] = caveatOf(table);
    return about(table, { state, why });
  });
  const alerts = tables.flatMap(otherAlerts).sort(byPriority);
  return {
    faults: jobFaults(runs, tables),
    failed: ofChecks(failing),
    doubtful: ofTables.sort((a, b) => (b.state === "failed") - (a.state === "failed")),
    notMade: ofChecks(unchecked),
    alerts: alerts.map((alert) => ({ ...alert, state: "alert", why: alert.summary })),
    warnings: [...ofChecks(warning), ...tables.flatMap(lastingMetric)],
  };
}

function headline(tables, { faults, failed, notMade, doubtful, alerts, warnings }) {
  const part = (rows, words) => rows.length > 0 && words(rows.length);
  const otherwiseTold = tables.flatMap(alertsOf).length > alerts.length;
  const troubles = present([
    part(faults, (count) => `${counted(count, "job")} did not finish`),
    part(failed, (count) => counted(count, "check fails", "checks fail")),
    part(notMade, (count) => `${counted(count, "check was", "checks were")} not made`),
    part(doubtful, (count) => `${counted(count, "table needs", "tables need")} a look`),
    part(alerts, (count) => counted(count, otherwiseTold ? "more alert" : "alert")),
    part(warnings, (count) => counted(count, "warning")),
  ]);
  if (troubles.length) return troubles.join(", ");
  if (tables.length === 0) return "No table has been read yet";
  const [checks, silent] = [checksOf, muted].map((pick) => tables.flatMap(pick).length);
  const [suspects, groups] = [suspectCount, groupCount].map((count) => sum(tables, count));
  const calm = checks ? "Every check passes" : `${counted(tables.length, "table")} profiled`;
  return present([
    silent ? `Checks: 0 failing, ${silent} muted` : calm,
    suspects > 0 && `${counted(suspects, "cell is", "cells are")} suspect`,
    groups > 0 && `${counted(groups, "ledger group")} to review`,
  ]).join(", ");
}

function attentionSection({ faults, failed, doubtful, notMade, alerts, warnings }) {
  // A failed table stands for all of its checks.
  const alone = notMade.filter(({ table }) => table.status !== "failed");
  const rows = [...faults, ...failed, ...doubtful, ...alone, ...alerts, ...warnings];
  const id = (_, row) => row.table?.finding(row.finding_id) && idButton(row, ["explain", "mute"]);
  const columns = [
    column("State", "state", badge),
    tableColumn,
    column("What", "what", (what, row) => findingLink(row, what)),
    column("Detail", "why"),
    column("Id", "finding_id", id),
  ];
  const list = grid("attention", rows, columns, { prose: true, shown: 15 });
  return section("Needs attention", null, card(null, list));
}
