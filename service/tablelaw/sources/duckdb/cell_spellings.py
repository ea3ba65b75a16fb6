"""How numbers, dates and missing values are spelled in text files, as DuckDB expressions.

No spelling admits a value that its type would change: 01907, +49301 and 1E5 are no numbers.
In each expression, § stands for the cell.
"""

import re
from dataclasses import dataclass, replace

from tablelaw.sources.amounts import CURRENCIES
from tablelaw.sources.spelling import text_literal

MARKS = {"point": ".", "comma": ","}
DAY_ORDERS = {"day first": ["%d/%m/%Y", "%d-%m-%Y"], "month first": ["%m/%d/%Y", "%m-%d-%Y"]}
_NO_BREAK_SPACES = r"\x{a0}\x{202f}"
_MINUS = r"[-\x{2212}]"
_ANY_CURRENCY = "|".join(map(re.escape, CURRENCIES))
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d{1,6}0*)?)?"
_INSTANT = rf"{_ISO_DAY}[ T]{_CLOCK}(Z| UTC|[-+]\d\d(:?\d\d)?)"
# Without a year of four digits, 1/2/24 would be read as the year 1.
_ANY_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/. ]\w+[-/. ]\d{4}|\w+ \d\d?, \d{4}"
_NOT_AMBIGUOUS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d %B %Y"]
_NOT_AMBIGUOUS += ["%b %d, %Y", "%B %d, %Y"]
_CLOCKS = ["", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p"]
# A double keeps 17 digits, and exponents of up to 99 neither overflow nor vanish. R leaves
# out the sign of an exponent, which passes only in a cell too long for a mistyped id.
_FLOAT = (
    r"-?(0|[1-9]\d{0,14}0?0?)|-?(0|[1-9]\d*)?\.\d+([eE][-+]?0?\d\d?)?"
    r"|-?[1-9]\d*[eE][-+]0?\d\d?|-?[1-9]\d{13,}e[1-9]\d?|(?i:nan|-?inf|-?infinity)"
)
_FLOAT_DIGITS = r"length(ltrim(regexp_replace(§, '[eE].*|\D', '', 'g'), '0')) <= 17"
# NumPy writes a double with 19 digits.
_PRINTED_DOUBLE = "format('{:.18e}', TRY_CAST(§ AS DOUBLE)) IS NOT DISTINCT FROM trim(§)"
_FITS_DOUBLE = (
    f"CASE WHEN strlen(§) > 17 THEN CASE WHEN {_FLOAT_DIGITS} THEN true "
    f"ELSE {_PRINTED_DOUBLE} END ELSE true END"
)

PLACEHOLDER = (
    r"[-?.*/_ $€£\x{2013}\x{2014}]+|#+|#DIV/0!|#[A-Z/_]+[!?]?|0000-00-00( 00:00:00)?"
    r"|00[./]00[./]0000|(?i:[<(]?(n[./]?[ad]\.?|null|none|nil|na[nt]|\\N|blank|empty|missing"
    r"|unknown|tbd|not (available|applicable)|err(or|:\d+))[>)]?)"
)
_AS_DUCKDB_SPELLS = "CAST(v§ AS VARCHAR) IS NOT DISTINCT FROM §"
WITH_FEWER_ZEROS = "starts_with(CAST(v§ AS VARCHAR), §) AND NOT ends_with(§, '.') OR § IS NULL"


@dataclass(frozen=True, slots=True)
class Spelling:
    sql_type: str
    test: str
    """Whether a cell has this spelling."""
    value: str = "§"
    """Such a cell in a form that DuckDB can cast."""
    usual: str = _AS_DUCKDB_SPELLS
    """A test of the cell and its value `v§` that most pass. It is quicker than a pattern."""

    @property
    def converted(self) -> str:
        return f"TRY_CAST({self.value} AS {self.sql_type})"


def matches(pattern: str) -> str:
    return f"regexp_full_match(§, {text_literal(f' *({pattern}) *')})"


def both(first: str, second: str) -> str:
    """Unlike AND, it spares the second test where the first fails."""
    return f"CASE WHEN {first} THEN {second} ELSE false END"


def decimals(mark: str) -> str:
    after = f"split_part(§, '{mark}', 2)"
    return f"(strlen({after}) - strlen(ltrim({after}, '0123456789')))"


def number(mark: str, currency: str | None = None) -> Spelling:
    """Numbers as accountants write them too, in one currency or, by default, in any."""
    point, group = (".", ",") if mark == "point" else (",", ".")
    gap, fraction = f"[ {_NO_BREAK_SPACES}]*", rf"[{point}]\d+"
    unit = f"({_ANY_CURRENCY if currency is None else re.escape(currency)})?"
    # The Swiss group by apostrophes, and Indians by twos.
    grouped = rf"[1-9]\d?\d?([{group}{_NO_BREAK_SPACES}\x27]\d\d\d)+"
    grouped += r"|[1-9]\d?(,\d\d)+,\d\d\d" * (mark == "point")
    # Plain spaces and a plus sign need a fraction, or telephone numbers would pass.
    digits = rf"(0|[1-9]\d*|{grouped})({fraction})?|([1-9]\d?\d?( \d\d\d)+)?{fraction}"
    amount = f"{unit}{gap}({digits}){gap}{unit}"
    signed = (
        rf"{unit}{gap}({_MINUS}?{amount}|{amount}({_MINUS}|CR|DR)|\({amount}\)"
        rf"|\+(0|[1-9]\d*|{grouped})[{point}]\d\d){gap}{unit}"
    )
    sign = f"CASE WHEN regexp_matches(§, '{_MINUS}|[(]|CR') THEN '-' ELSE '' END"
    value = f"{sign} || replace(regexp_replace(§, '[^0-9{point}]', '', 'g'), ',', '.')"
    return Spelling("DECIMAL", matches(signed), value)


def _parsed(sql_type: str, pattern: str, value: str = "§") -> Spelling:
    valid = f"TRY_CAST({value} AS {sql_type}) IS NOT NULL"
    return Spelling(sql_type, both(matches(pattern), valid), value)


def _calendar(sql_type: str, order: str) -> Spelling:
    clocks = _CLOCKS if sql_type == "TIMESTAMP" else [""]
    formats = [day + clock for clock in clocks for day in DAY_ORDERS[order] + _NOT_AMBIGUOUS]
    pattern = f"({_ANY_DAY})( {_CLOCK}( [AP]M)?)?"
    return _parsed(sql_type, pattern, f"try_strptime(trim(§), {formats})")


TEXT = Spelling("VARCHAR", "true")
EMPTY = Spelling("VARCHAR", "false")
# Most columns need only this part of `number`, which keeps the SQL of `explain` readable.
PLAIN_NUMBER = Spelling("DECIMAL", matches(r"-?((0|[1-9]\d*)(\.\d+)?|\.\d+)"))
CURRENCY = f"regexp_extract(§, {text_literal(_ANY_CURRENCY)})"
# Of those that fit equally many of a column's cells, the first is taken.
SPELLINGS = {
    "integer": _parsed("BIGINT", r"-?(0|[1-9]\d*)"),
    **{mark: number(mark) for mark in MARKS},
    "float": Spelling("DOUBLE", both(matches(_FLOAT), _FITS_DOUBLE)),
    "date": _parsed("DATE", _ISO_DAY),
    "timestamp": _parsed("TIMESTAMP", f"{_ISO_DAY}([ T]{_CLOCK})?"),
    # To spell an instant takes longer than to match it.
    "instant": replace(_parsed("TIMESTAMPTZ", _INSTANT), usual="§ IS NULL"),
    "time": _parsed("TIME", _CLOCK),
    **{
        f"{order} {sql_type}": _calendar(sql_type, order)
        for sql_type in ("DATE", "TIMESTAMP")
        for order in DAY_ORDERS
    },
}
