"""The type of each CSV column: the first whose spelling every value has, else text.

No spelling admits a value that its type would change: 01907, +49301 and 1E5 stay text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from duckdb import DuckDBPyConnection

from tablelaw.sources.spelling import text_literal

_NARROW_DIGITS, _WIDE_DIGITS = 18, 38
_MARKS = {"point": ".", "comma": ","}
# No-break spaces and the Swiss apostrophe. A plain space would admit telephone numbers.
_OTHER_GROUP_MARKS = r"\x{a0}\x{202f}\x27"
_WHOLE = r"-?(0|[1-9]\d*)"
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d{1,6}0*)?)?"
# Without a year of four digits, 1/2/24 would be read as the year 1.
_ANY_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/. ]\w+[-/. ]\d{4}|\w+ \d\d?, \d{4}"
_NOT_AMBIGUOUS = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d %B %Y"]
_NOT_AMBIGUOUS += ["%b %d, %Y", "%B %d, %Y"]
_DAY_ORDERS = {"day first": ["%d/%m/%Y", "%d-%m-%Y"], "month first": ["%m/%d/%Y", "%m-%d-%Y"]}
_CLOCKS = [" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""]


@dataclass(frozen=True, slots=True)
class Spelling:
    """In `value` and `test`, which are SQL, § stands for the cell."""

    sql_type: str
    test: str
    value: str = "§"

    def converted(self, cell: str) -> str:
        return f"CAST({self.value} AS {self.sql_type})".replace("§", cell)

    def checked(self, cell: str) -> str:
        """Convert, and fail on a cell of another spelling."""
        if self is TEXT:
            return cell
        value, test = self.converted(cell), self.test.replace("§", cell)
        # Most cells are spelled as DuckDB spells them, which is quicker to see than a pattern.
        return (
            f"CASE WHEN CAST({value} AS VARCHAR) IS NOT DISTINCT FROM {cell} THEN {value} "
            f"WHEN {test} THEN {value} ELSE error('{MISFIT}') END"
        )


@dataclass(frozen=True, slots=True)
class Typing:
    spelling: Spelling
    doubt: str | None = None
    """Why a column that has a type's spelling stays text."""


MISFIT = "tablelaw: another spelling"
TEXT = Spelling("VARCHAR", "true")


def _matches(pattern: str) -> str:
    return f"regexp_full_match(§, {text_literal(f' *({pattern}) *')})"


def _both(first: str, second: str) -> str:
    """Unlike AND, it spares the second test where the first fails."""
    return f"CASE WHEN {first} THEN {second} ELSE false END"


def _parsed(sql_type: str, pattern: str, value: str = "trim(§)") -> Spelling:
    valid = f"TRY_CAST({value} AS {sql_type}) IS NOT NULL"
    return Spelling(sql_type, _both(_matches(pattern), valid), value)


def _number(decimal_mark: str, group_mark: str) -> Spelling:
    fraction = rf"[{decimal_mark}]\d+"
    grouped = rf"-?[1-9]\d?\d?([{group_mark}{_OTHER_GROUP_MARKS}]\d\d\d)+"
    value = f"replace(regexp_replace(§, '[ {group_mark}{_OTHER_GROUP_MARKS}]', '', 'g'), ',', '.')"
    return Spelling("DECIMAL", _matches(f"({_WHOLE}|{grouped})({fraction})?|-?{fraction}"), value)


def _calendar(sql_type: str, order: str) -> Spelling:
    clocks = _CLOCKS if sql_type == "TIMESTAMP" else [""]
    formats = [day + clock for day in _DAY_ORDERS[order] + _NOT_AMBIGUOUS for clock in clocks]
    pattern = f"({_ANY_DAY})( {_CLOCK}( [AP]M)?)?"
    return _parsed(sql_type, pattern, f"try_strptime(trim(§), {formats})")


# A double keeps 17 digits, and exponents of up to 99 neither overflow nor vanish.
_FLOAT = (
    r"-?(0|[1-9]\d{0,14})|-?(0|[1-9]\d*)?\.\d+([eE][-+]?0?\d\d?)?|-?[1-9]\d*[eE][-+]0?\d\d?"
    r"|(?i:nan|-?inf|-?infinity)"
)
_FLOAT_DIGITS = r"length(ltrim(regexp_replace(§, '[eE].*|\D', '', 'g'), '0')) <= 17"
_FITS_DOUBLE = f"CASE WHEN strlen(§) > 17 THEN {_FLOAT_DIGITS} ELSE true END"
_SPELLINGS = {
    "integer": _parsed("BIGINT", _WHOLE, "§"),
    "point": _number(".", ","),
    "comma": _number(",", "."),
    "float": Spelling("DOUBLE", _both(_matches(_FLOAT), _FITS_DOUBLE)),
    "date": _parsed("DATE", _ISO_DAY, "§"),
    "timestamp": _parsed("TIMESTAMP", f"{_ISO_DAY}([ T]{_CLOCK})?", "§"),
    "instant": _parsed("TIMESTAMPTZ", rf"{_ISO_DAY}[ T]{_CLOCK}(Z| UTC|[-+]\d\d(:?\d\d)?)", "§"),
    "time": _parsed("TIME", _CLOCK, "§"),
    **{
        f"{order} {sql_type}": _calendar(sql_type, order)
        for sql_type in ("DATE", "TIMESTAMP")
        for order in _DAY_ORDERS
    },
}


@dataclass(frozen=True, slots=True)
class _Survey:
    fitting: list[str]
    """The names of the spellings that all of a column's values have."""
    digits: Mapping[str, tuple[int, int]]
    """For each decimal mark, the most digits before it and after it."""
    days_swap: bool

    def has(self, mark: str) -> bool:
        return self.digits[mark][1] > 0

    def proves(self, mark: str) -> bool:
        return self.has(mark) and set(self.fitting) & set(self.digits) == {mark}


def find_types(
    connection: DuckDBPyConnection, cells: str, columns: Sequence[str], delimiter: str
) -> dict[str, Typing]:
    """Type those columns of a query of text cells that hold a value."""
    surveys = _survey(connection, cells, columns)
    # What 1,234 and 1.234 mean is settled by the file's other numbers, else by its delimiter.
    proven = [mark for mark in _MARKS if any(s.proves(mark) for s in surveys.values())]
    if not proven and delimiter == ",":
        proven = ["point"]
    mark = proven[0] if len(proven) == 1 else None
    return {column: _choose(survey, mark) for column, survey in surveys.items()}


def _survey(
    connection: DuckDBPyConnection, cells: str, columns: Sequence[str]
) -> dict[str, _Survey]:
    tests = ", ".join(f"bool_and({spelling.test})" for spelling in _SPELLINGS.values())
    # Signs and group marks count as digits here, which errs on the safe side.
    digits = ", ".join(
        f"(max(instr(§ || '{mark}', '{mark}') - 1), max(strlen(trim(split_part(§, '{mark}', 2)))))"
        for mark in _MARKS.values()
    )
    day_first, month_first = (_SPELLINGS[f"{order} TIMESTAMP"].value for order in _DAY_ORDERS)
    swaps = _both(_matches(r"\d\d?[-/]\d\d?[-/].*"), f"{day_first} <> {month_first}")
    findings = f"[{tests}], [{digits}], bool_or({swaps})".replace("§", "cell")
    rows = connection.execute(
        f"SELECT name, {findings} FROM (SELECT DISTINCT name, cell FROM ({cells}) "
        f"UNPIVOT (cell FOR name IN ({', '.join(columns)}))) GROUP BY name"
    )
    return {
        name: _Survey(list(compress(_SPELLINGS, fits)), dict(zip(_MARKS, sizes, strict=True)), swap)
        for name, fits, sizes, swap in rows.fetchall()
    }


def _choose(survey: _Survey, files_mark: str | None) -> Typing:
    if not survey.fitting:
        return Typing(TEXT)
    name, *others = survey.fitting
    if name in _MARKS:
        return _choose_number(survey, files_mark)
    spelling, rival = _SPELLINGS[name], name.replace("day first", "month first")
    if rival not in others:
        return Typing(spelling)
    if survey.days_swap:
        return Typing(TEXT, "its dates could have the day or the month first")
    # Only dates such as 1/1/2026 were seen, which leave the order open for the rows to come.
    either_way = f"{spelling.test} AND {spelling.value} = {_SPELLINGS[rival].value}"
    return Typing(replace(spelling, test=either_way))


def _choose_number(survey: _Survey, files_mark: str | None) -> Typing:
    mark = files_mark if files_mark in survey.fitting else survey.fitting[0]
    if mark != files_mark and not survey.proves(mark) and any(map(survey.has, _MARKS)):
        return Typing(TEXT, "its points or commas could mark decimals or thousands")
    whole, scale = survey.digits[mark]
    if whole + scale > _WIDE_DIGITS:
        return Typing(_SPELLINGS["float"] if "float" in survey.fitting else TEXT)
    spelling = _SPELLINGS[mark]
    precision = _NARROW_DIGITS if whole + scale <= _NARROW_DIGITS else _WIDE_DIGITS
    not_rounded = f"length(split_part({spelling.value}, '.', 2)) <= {scale}"
    plain = mark == "point" and "float" in survey.fitting
    value = "§" if plain else spelling.value
    return Typing(
        Spelling(f"DECIMAL({precision}, {scale})", f"{spelling.test} AND {not_rounded}", value)
    )
