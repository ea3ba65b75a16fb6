"""Draws a decision table's rules, and spells them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tablelaw.analysis.rough.classes import Classes
from tablelaw.analysis.rough.rules import Inducer, ValueRule
from tablelaw.config.decisions import DecisionSettings
from tablelaw.engines.decisions.rules import largest_rules
from tablelaw.engines.decisions.spelling import Speller
from tablelaw.engines.decisions.table import DecisionTable
from tablelaw.errors import MemoryLimitError
from tablelaw.findings.decisions import DecisionResult, DecisionRule


def draw_rules(
    table: DecisionTable,
    classes_of: Callable[[Sequence[str]], Classes],
    settings: DecisionSettings,
    result: DecisionResult,
    add: Callable[..., None],
) -> None:
    """`add` the fields of the result that hold rules."""
    style, decision, reduct = settings.rules, table.decision, result.reducts[0].columns
    assert decision is not None
    if style == "none":
        return
    speller = Speller(table)
    conditions = table.conditions if style == "all" else reduct
    try:
        classes = classes_of([*conditions, decision])
    except MemoryLimitError as error:
        # The source can count rules, but to shorten one takes the classes in memory.
        value_rows = {each.value: each.row_count for each in result.classes}
        premises = largest_rules(table, reduct, decision, value_rows, settings.max_rules)
        rules = _spelled(speller, premises, settings.max_rules)
        complete = sum(rule.support for rule in rules) == result.row_count
        add(rules=rules, case_sql=speller.case(rules), rules_complete=complete)
        if style != "full":
            raise MemoryLimitError(f"The rules are not shortened. {error}") from None
    else:
        premises = Inducer(classes, conditions, decision, table.budget).rules(style)
        rules = _spelled(speller, premises, settings.max_rules)
        add(rules=rules, case_sql=speller.case(rules))
        add(rules_complete=next(premises, None) is None)


def _spelled(
    speller: Speller, premises: Iterator[list[ValueRule]], most: int
) -> tuple[DecisionRule, ...]:
    rules = [
        speller.rule(rule, "certain" if len(of_premise) == 1 else "possible")
        for of_premise in islice(premises, most)
        for rule in of_premise
    ]
    # In this order, the first premise that a row meets allows only decisions that it may have.
    outcomes = Counter(rule.premise_sql for rule in rules)
    rules.sort(key=lambda rule: (outcomes[rule.premise_sql], -rule.certainty, -rule.support))
    return tuple(rules)
