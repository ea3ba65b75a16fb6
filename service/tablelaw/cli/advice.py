"""Decision tables and schema advice on the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby

from tablelaw.cli.console import Line, err
from tablelaw.cli.documents import print_json
from tablelaw.cli.sections import print_heading, print_section, print_sentence
from tablelaw.errors import LimitError
from tablelaw.findings.decisions import DecisionResult, DecisionRule, DecisionTree
from tablelaw.findings.schema import CandidateKey, SchemaAdvice, SchemaDependency
from tablelaw.findings.tables import TableResult
from tablelaw.runner.advice_api import advice_of, decision_of
from tablelaw.words import counted, listed, percent, row_name, shortened

_NEXT_FORM = {"1NF": "2NF", "2NF": "3NF", "3NF": "BCNF"}


def print_decision(result: TableResult, *, as_json: bool, top: int, chosen: bool) -> None:
    """`chosen` says that the user named the conditions, and so knows what is left out."""
    found = decision_of(result)
    if as_json:
        print_json({"table_name": result.table_name, "core": found.core, **asdict(found)})
        return
    print_heading(result)
    if found.gamma is not None:
        print_sentence(
            f"The conditions decide {found.decision} in {found.positive_rows:,} of "
            f"{counted(found.row_count, 'row')}: {_measures(found)}."
        )
    _print_reducts(found, top)
    used = {found.decision, *found.conditions}
    unused = [c.name for c in result.columns if not c.skipped_reason and c.name not in used]
    if unused and not chosen:
        print_sentence(
            f"Left out as names of rows, unless --conditions lists them: {listed(unused)}."
        )
    classes = (
        (shortened(c.value), counted(c.row_count, "row"), f"{c.lower_rows:,} certainly",
         f"{c.upper_rows:,} possibly")
        for c in found.classes
    )  # fmt: skip
    print_section("Decision classes", classes, top, len(found.classes))
    rows = (
        (row_name(row.row_key), f"is {shortened(row.value)}",
         f"rows like it are {listed([*map(shortened, row.possible_values)])}")
        for row in found.inconsistent_rows
    )  # fmt: skip
    print_section("Inconsistent rows", rows, top, found.row_count - (found.positive_rows or 0))
    for kind in ("certain", "possible", "association"):
        rules = [rule for rule in found.rules if rule.kind == kind]
        print_section(f"{kind.title()} rules", map(_rule, rules), top, len(rules))
    if found.rules and not found.rules_complete:
        print_sentence("There are more rules than --max-rules allows.")
    distances = (
        (f"{', '.join(d.left_columns)} to {', '.join(d.right_columns)}",
         f"Jaccard {d.jaccard:.3f}", f"Liang {d.liang:.3f}",
         f"entropies {d.left_entropy:.3f} and {d.right_entropy:.3f}")
        for d in found.distances
    )  # fmt: skip
    print_section("Distances", distances)
    if found.tree:
        _print_tree(found.tree, top)


def print_case(result: TableResult) -> None:
    found = decision_of(result)
    if found.case_sql is None:
        raise LimitError(found.reason or "No rule was drawn.")
    print(found.case_sql)
    if not found.rules_complete:
        err.print("These rules leave some rows undecided. Raise --max-rules.", soft_wrap=True)


def print_advice(result: TableResult, output_format: str, top: int) -> None:
    advice = advice_of(result)
    if output_format == "json":
        print_json({"table_name": result.table_name, **asdict(advice)})
    elif output_format == "sql":
        print(advice.ddl)
    else:
        print_heading(result)
        _print_advice(advice, top)


def _measures(found: DecisionResult) -> str:
    measures = {"γ": found.gamma, "R": found.r, "RN": found.rn}
    return ", ".join(f"{name} {value:.3f}" for name, value in measures.items() if value is not None)


def _print_reducts(found: DecisionResult, top: int) -> None:
    title = f"{'All reducts' if found.complete else 'Some reducts'}, {found.criterion}"
    reducts = (_columns(reduct.columns) for reduct in found.reducts)
    print_section(title, reducts, top, len(found.reducts))
    roles = []
    for role in ("core", "reductive", "redundant", "unknown"):
        names = [
            f"{a.column_name} ({a.significance:.2g})" if a.significance else a.column_name
            for a in sorted(found.attributes, key=lambda a: -(a.significance or 0))
            if a.role == role
        ]
        roles += [(role, ", ".join(names))] if names else []
    print_section("Conditions (significance)", roles)
    cuts = (
        (a.column_name, ", ".join(a.cuts) or "no cut tells decisions apart")
        for a in found.attributes
        if a.cuts is not None
    )
    print_section("Cuts", cuts)


def _rule(rule: DecisionRule) -> Line:
    sure = "" if rule.kind == "certain" else f", {_share(rule.certainty)} sure"
    return f"{counted(rule.support, 'row')}{sure}", f"covers {_share(rule.coverage)}", rule.label


def _columns(names: Sequence[str], remark: str = "") -> Line:
    return counted(len(names), "column"), f"{', '.join(names) or 'none'}{remark}"


def _share(share: float) -> str:
    """Never round up to certainty."""
    return ">99%" if 0.99 < share < 1 else percent(share)


def _print_tree(tree: DecisionTree, top: int) -> None:
    """Show whole levels, as many as fit in a few times `top` lines."""
    depths = sorted(node.depth for node in tree.nodes)
    too_deep = max(2, depths[5 * top]) if len(depths) > 5 * top else len(depths)
    lines = []
    for node in (node for node in tree.nodes if node.depth < too_deep):
        is_last = node.split_column is None or node.depth == too_deep - 1
        branch = "│ " * (node.depth - 1) + (node.branch or "all rows")
        prediction = f" → {shortened(node.prediction)}" if is_last else ""
        lines.append((f"{node.correct_rows:,} of {node.row_count:,}", branch + prediction))
    print_section("Tree (rows predicted rightly)", lines, total=len(tree.nodes))
    if tree.accuracy is not None and tree.unpruned_accuracy is not None:
        print_sentence(
            f"Right on {tree.accuracy:.1%} of {counted(tree.held_out_rows, 'held-out row')}, "
            f"and on {tree.unpruned_accuracy:.1%} without pruning by dependencies."
        )
    if tree.key_columns:
        print_sentence(f"Left out as keys: {listed(tree.key_columns)}.")
    if tree.pruned_columns:
        print_sentence(f"Pruned, as other columns determine them: {listed(tree.pruned_columns)}.")


def _print_advice(advice: SchemaAdvice, top: int) -> None:
    print_sentence(f"It is in {advice.normal_form}, by its {advice.basis} dependencies.")
    print_section("Candidate keys", map(_key, advice.keys), top, len(advice.keys))
    for title, dependencies in (
        ("Minimal cover", advice.cover),
        (f"In the way of {_NEXT_FORM.get(advice.normal_form)}", advice.violations),
        ("Follows", [each for each in advice.questions if each.implied]),
        ("Does not follow", [each for each in advice.questions if not each.implied]),
    ):
        lines = list(_dependencies(dependencies))
        print_section(title, lines, top, len(lines))
    if len(advice.parts) > 1:
        parts = (
            (part.name, ", ".join(part.key_columns) or "one row",
             ", ".join(name for name in part.columns if name not in part.key_columns))
            for part in advice.parts
        )  # fmt: skip
        print_section("Split into 3NF (table, key, rest)", parts, top, len(advice.parts))
        print_sentence("`--format sql` prints the statements.")
    if not advice.lossless:
        print_sentence(
            "Some rows break the cover, so the split is not lossless until they are mended."
        )


def _key(key: CandidateKey) -> Line:
    repeats = key.duplicate_rows
    return _columns(key.columns, f" ({counted(repeats, 'duplicate row')})" if repeats else "")


def _dependencies(dependencies: Sequence[SchemaDependency]) -> Iterator[Line]:
    """One line for the dependents that share a determinant and a count."""
    for (determinant, broken), group in groupby(
        dependencies, key=lambda each: (each.determinant, each.violating_rows)
    ):
        remark = f" (broken by {counted(broken, 'row')})" if broken else ""
        dependents = ", ".join(each.dependent for each in group)
        yield ", ".join(determinant) or "(no column)", f"→ {dependents}{remark}"
