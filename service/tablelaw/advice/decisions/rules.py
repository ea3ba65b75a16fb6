"""Draws a decision table's rules, and spells them."""

from collections import Counter
from collections.abc import Sequence

from tablelaw.advice.decisions.rule_text import RuleWriter
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.advice.decisions.search.rules import Inducer
from tablelaw.advice.decisions.table import DecisionTable
from tablelaw.advice.settings import DecisionSettings
from tablelaw.findings.decisions import DecisionRule


def draw_rules(
    table: DecisionTable, parts: Parts, reduct: Sequence[str], settings: DecisionSettings
) -> tuple[tuple[DecisionRule, ...], bool]:
    """Return the rules, and whether these are all of them."""
    assert table.decision is not None
    assert settings.rules != "none"
    conditions = table.conditions if settings.rules == "all" else reduct
    with parts.projected([*conditions, table.decision]) as classes:
        inducer = Inducer(classes, conditions, table.decision, table.budget)
        premises = inducer.rules(settings.rules, settings.max_rules + 1)
    writer = RuleWriter(table)
    rules = [
        writer.rule(rule, "certain" if len(of_premise) == 1 else "possible")
        for of_premise in premises[: settings.max_rules]
        for rule in of_premise
    ]
    # In this order, the first premise that a row meets allows only decisions that it may have.
    outcomes = Counter(rule.premise_sql for rule in rules)
    rules.sort(key=lambda rule: (outcomes[rule.premise_sql], -rule.certainty, -rule.support))
    return tuple(rules), len(premises) <= settings.max_rules
