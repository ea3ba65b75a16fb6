"""Recognise amounts of money that are stored as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

CURRENCIES = (*"$€£¥₹₩₽₺", "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD")
_BLANKS = " \u00a0\u202f"
_MIN_SHARE = 0.9


@dataclass(frozen=True, slots=True)
class AmountFormat:
    """How a column spells its amounts. An opening bracket is a minus sign."""

    decimal_mark: str
    separators: str
    """What may stand between groups of three digits."""
    currencies: tuple[str, ...]
    blanks: str

    @property
    def ornaments(self) -> str:
        """The characters that do not change the value."""
        return "".join(
            dict.fromkeys([")", *self.separators, *self.blanks, *"".join(self.currencies)])
        )

    @property
    def pattern(self) -> str:
        """Match a whole amount, alike in Python and in each database."""
        around = "".join(dict.fromkeys("".join([self.blanks, *self.currencies])))
        whole = f"[0-9]{{1,15}}([{self.separators}][0-9]{{3}}){{0,5}}"
        return f"^[{around}]*[-(]?[{around}]*{whole}([{self.decimal_mark}][0-9]+)?[{around})]*$"


def amount_format(values: Sequence[str]) -> AmountFormat | None:
    """The format of these values, if nearly all are amounts and most show a currency or cents.

    Plain whole numbers are more often codes. If both decimal marks fit, as in 1,234, "." wins.
    """
    filled = [value for value in values if value.strip()]
    text = "\n".join(filled)
    currencies = tuple(each for each in CURRENCIES if each in text)
    blanks = "".join(blank for blank in _BLANKS if blank == " " or blank in text)
    others = "'" * ("'" in text) + blanks
    formats = [AmountFormat(m, s + others, currencies, blanks) for m, s in (".,", ",.")]
    matches = {each: list(filter(re.compile(each.pattern).match, filled)) for each in formats}
    best = max(formats, key=lambda each: len(matches[each]))
    amounts = matches[best]
    cents = re.compile(f"[{best.decimal_mark}][0-9][0-9][^0-9]*$")
    telling = [a for a in amounts if cents.search(a) or any(each in a for each in currencies)]
    return best if 2 * len(telling) > len(amounts) >= _MIN_SHARE * len(filled) else None
