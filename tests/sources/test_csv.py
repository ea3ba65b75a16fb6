"""CSV files as people save them: the clean file's table, or a message that names the remedy."""

import csv
import gzip
import io
import re

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from tablelaw.errors import SourceError, TablelawError, UsageError
from tests.support.sources import open_snapshot, row_keys, texts

CLEAN = "zip,town,paid,day\n01907,Zürich,1200.50,2026-01-31\n10115,Ely,7.00,2026-02-01\n"
TABLE = {
    "zip": ["01907", "10115"],
    "town": ["Zürich", "Ely"],
    "paid": ["1200.50", "7.00"],
    "day": ["2026-01-31", "2026-02-01"],
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def read(path, **reading):
    with open_snapshot(path, reading=reading) as snapshot:
        return texts(snapshot)


def typed(path):
    with open_snapshot(path) as snapshot:
        return snapshot.column("value").kind, texts(snapshot)["value"]


def one_column(values):
    return "id,value\n" + "".join(f'{n},"{value}"\n' for n, value in enumerate(values))


def dated(first, second):
    return CLEAN.replace("2026-01-31", first).replace("2026-02-01", second)


VARIANTS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1200.50", '"1,200.50"'),
    "german thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "french thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1\xa0200"),
    "group names": "Place,,Payment,\n" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "announced separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n" + CLEAN.replace("\n1", "\n\n,,,\n1") + ",,,\n\n",
    "title": "Payments, first quarter\n\n" + CLEAN,
    "padded title": "Payments,,,\n,,,\n" + CLEAN,
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "dotted dates": dated("31.01.2026", "1.2.2026"),
    "day first": dated("31/01/2026", "01/02/2026"),
    "month first": dated("1/31/2026", "2/1/2026"),
    "mixed dates": dated("31 Jan 2026", "2026/02/01"),
    "crlf, then lf": CLEAN.replace("\n", "\r\n", 2),
    "one crlf": CLEAN.replace("31\n", "31\r\n"),
    "a last crlf": CLEAN.rstrip() + "\r\n",
    "another line end after the title": "Payments\n\n" + CLEAN.replace("\n", "\r\n"),
    "a line of spaces": CLEAN.replace("\n1", "\n   \n1") + " \n",
    "a space after each comma": CLEAN.replace(",", ", "),
    "a comma after each line": CLEAN.replace("\n", ",\n"),
}


def agrees_with_its_printed_sql(snapshot):
    query = select(snapshot.relation)
    return duckdb.sql(snapshot.sql(query)).fetchall() == snapshot.rows(query)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_reads_as_the_clean_file(saved, variant):
    with open_snapshot(saved(VARIANTS[variant])) as snapshot:
        assert texts(snapshot) == TABLE
        assert agrees_with_its_printed_sql(snapshot)


HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)
MARGINS = {
    "labelled totals": (CLEAN + "Total,,1207.50,\n", "totals"),
    "short totals": (CLEAN + "Grand total:,,1207.50\n", "totals"),
    "totals with no label": (CLEAN + ",,1207.50,\n", "totals"),
    "units": (HEADER + ",,EUR,\n" + FIRST + SECOND, "units"),
    "a ruler": (HEADER + "---,----,---,---\n" + FIRST + SECOND, "units"),
    "padded footer": (CLEAN + ",,,\nExported by Ann,,,\n", "footer"),
    "footer": (CLEAN + "All amounts in euros, net of tax\n(2 rows)\n", "footer of 2 lines"),
    "totals and footer": (CLEAN + "Total,,1207.50,\n\nConfidential\n", "footer.*totals"),
    "pages": ("Payments\n" + HEADER + FIRST + "Payments\n" + HEADER + SECOND, "title.*Repeats"),
    "joined files": (HEADER + FIRST + "\ufeff" + HEADER + SECOND, "Repeats"),
}


@pytest.mark.parametrize("case", MARGINS)
def test_rows_that_are_no_data_are_left_out_with_a_notice(saved, case):
    content, notice = MARGINS[case]

    with open_snapshot(saved(content)) as snapshot:
        assert (texts(snapshot), row_keys(snapshot)) == (TABLE, [{"_row": 1}, {"_row": 2}])
        assert re.search(notice, " ".join(snapshot.info.notices))
        assert agrees_with_its_printed_sql(snapshot)


@pytest.mark.parametrize(
    "content",
    [
        "firm,paid\nShell,5\nEsso,7\nTotal,3\n",
        "firm,paid\nShell,5\nEsso,7\nAral,12\n",
        "firm,paid\nShell,5\nEsso,7\n,3\n",
        "firm,paid\nShell,5\nEsso,7\nBob Smith,\n",
        "firm,paid\nShell,TBD\nEsso,7\nAral,9\n",
        "id,paid\n1,5\n2,7\nA17,\n",
        "remark,stars\nfine,\ngood,5\nfar too long to read,\n",
        "id,paid,note\n1,5,a\n2,7,b\n,12,Esso\n",
        "sex,count,note\nTotal,5,a\nmale,7,b\nTotal,12,\n",
        'id,note\n1,a\n2,b\n3,"c\n\nExported by Ann"\n',
    ],
)
def test_an_odd_row_of_data_at_the_edge_stays(saved, content):
    with open_snapshot(saved(content)) as snapshot:
        assert (len(row_keys(snapshot)), snapshot.info.notices) == (3, ())


def test_the_end_of_a_long_file_is_found(saved):
    rows = "".join(f'{n},"a\nb",2\n' for n in range(100_000))

    with open_snapshot(saved(f"id,note,paid\n{rows}Total,,200000\nEnd of report\n")) as snapshot:
        assert (snapshot.info.estimated_rows, snapshot.column("id").kind) == (100_000, "integer")


def test_short_last_rows_end_in_nulls(saved):
    with open_snapshot(saved("a,b,c\n1,2,3\n4,5,6\n7,8\n9\n")) as snapshot:
        assert texts(snapshot)["b"] == ["2", "5", "8", None]
        assert "2 short rows" in snapshot.info.notices[0]
        assert agrees_with_its_printed_sql(snapshot)


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-16"])
def test_the_printed_sql_reads_another_encoding(saved, encoding):
    euro = "€" * (encoding != "latin-1")
    content = f'Title\r\n\r\nid;note\r\n1;"é;""{euro}""\r\n\\"\r\n2;\r\n3;it\'s ü'

    with open_snapshot(saved(content.encode(encoding)), reading={"encoding": encoding}) as snapshot:
        assert texts(snapshot)["note"] == [f'é;"{euro}"\r\n\\', None, "it's ü"]
        assert agrees_with_its_printed_sql(snapshot)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["net\ncost", "net\r\ncost"])
def test_a_line_break_in_a_name_may_differ_from_the_files_own(saved, name, line_end):
    content = line_end.join([f'"{name}" ,note', '1,"x\ny"', "2,z"])

    assert read(saved(content)) == {name: ["1", "2"], "note": ["x\ny", "z"]}


def test_a_compressed_file_is_named_without_both_suffixes(saved):
    with open_snapshot(saved(gzip.compress(CLEAN.encode()), "paid.csv.gz"), "paid") as snapshot:
        assert texts(snapshot) == TABLE


def test_another_encoding_is_read_once_it_is_named(saved):
    path = saved(CLEAN.encode("utf-16-be"))

    with pytest.raises(UsageError, match="--encoding"):
        read(path)
    assert read(path, encoding="utf-16-be") == TABLE


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "cp1252"])
def test_a_marked_encoding_and_windows_1252_need_no_option(saved, encoding):
    path = saved(CLEAN.encode(encoding))

    assert read(path) == read(path, encoding=encoding) == TABLE
    with pytest.raises(UsageError, match="not utf-8 text"):
        read(path, encoding="utf-8")


def test_a_late_byte_of_windows_1252_is_read_with_a_notice(saved):
    with open_snapshot(saved(b"a,b\n" + b"1,x\n" * 9000 + b"3,Caf\xe9\n")) as snapshot:
        assert texts(snapshot)["b"][-1] == "Café"
        assert "cp1252" in snapshot.info.notices[0]


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        (CLEAN.partition("\n")[2], ["column0", "column1", "column2", "column3"], 2),
        ("p,x\ne,x\np,b\n", ["column0", "column1"], 3),
        ("1,5;2,5\n3,5;4,5\n", ["column0", "column1"], 2),
        ("7,,\n8,a,b\n9,a,c\n", ["column0", "column1", "column2"], 3),
        ("name,town\nann,Ely\n", ["name", "town"], 1),
        ("land,2025,2026\nCH,1.5,2.5\n", ["land", "2025", "2026"], 1),
        (",a,A, b ,a_1\n1,2,3,4,5\n", ["column0", "a", "A_2", "b", "a_1"], 1),
        ("rowid,_row\n5,6\n", ["rowid", "_row"], 1),
        ("a,b\n#1,2\n3,4\n", ["a", "b"], 2),
        ("tags\na;b\nc\nd\n", ["tags"], 3),
        ("a,b\n", ["a", "b"], 0),
        ("full name\nAnn Lee\nBob Fry\n", ["full name"], 2),
        ("paid at\n2026-01-31 09:00\n2026-01-31 10:00\n", ["paid at"], 2),
    ],
)
def test_the_header_is_told_from_data_and_no_row_is_lost(saved, content, names, rows):
    with open_snapshot(saved(content)) as snapshot:
        assert [column.name for column in snapshot.info.columns] == names
        assert row_keys(snapshot) == [{"_row": n + 1} for n in range(rows)]


@pytest.mark.parametrize(
    ("content", "option", "reading", "first"),
    [
        ("x,1\n2,3\n4,5\n", "--no-header", {"header": False}, ["x", "2", "4"]),
        ("a,b,c,role\nd,e,f,role\ng,h,i,cook\n", "--header", {"header": True}, ["d", "g"]),
        ("a,b;c\nd,e;f\n", "--delimiter", {"delimiter": ";"}, ["d,e"]),
    ],
)
def test_an_ambiguous_file_asks_for_its_option(saved, content, option, reading, first):
    with pytest.raises(UsageError, match=option):
        read(saved(content))
    assert next(iter(read(saved(content), **reading).values())) == first


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1,2,3\nCANARY,5\n6,7,8\n", "Line 3 .* fewer fields"),
        ("a,b\n1,2\n3,4\n5,6,CANARY\n8,9,10\n7,7,7\n6,6,6\n", "Line 4 .* more fields"),
        ('a,b\n1,"CANARY\n2,y\n', "Line 2 .* quote"),
        ("id  town    paid\n1   CANARY  2.5\n2   Ely     3.5\n", "Spaces seem to separate"),
        ('"CANARY" Ltd\n\na,b\n1,2\n', "Line 1 .* quote"),
        ('  "CANARY\nLtd"\n\na,b\n1,2\n', "Line 1 .* quote"),
        (b"a,b\n" + b"1,2\n" * 9000 + b"3,CANARY\x81\n", "--encoding"),
        ("path\nCANARY|b\nc|d\n", "Line 2 .* --delimiter"),
        ("\n \n", "is empty"),
    ],
    ids=[
        "short",
        "long",
        "quote",
        "spaces",
        "title quote",
        "indented title quote",
        "late byte",
        "no title",
        "empty",
    ],
)
def test_a_malformed_file_is_refused_without_quoting_it(saved, content, message):
    with pytest.raises(TablelawError, match=message) as refusal:
        read(saved(content))

    assert "CANARY" not in str(refusal.value)


def test_a_cut_off_archive_is_refused(saved):
    whole = gzip.compress(one_column(range(50_000)).encode())

    with pytest.raises(SourceError):
        read(saved(whole[: len(whole) // 2], "cut.csv.gz"))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["-3", "9223372036854775807"], "integer"),
        (["12345678901234567890", "12345678901234567891"], "decimal"),
        (["1" * 39, "2"], "text"),
        (["01907", "1907"], "text"),
        (["+4930", "4930"], "text"),
        (["1E5", "10E4"], "text"),
        (["961425548e03", "123456789e10"], "text"),
        (["12345678901", "123456789e1"], "text"),
        (["1.5e-07", "9007199254740993"], "text"),
        (["0x1F", "1_000"], "text"),
        (["1.5e-07", "inf"], "float"),
        (["6.320000000000000098e-03", "1.800000000000000001e+01"], "text"),
        (["10.100.200.101", "10.100.200.102"], "text"),
        (["01/02/2026", "03/04/2026"], "text"),
        (["2026-02-28", "2026-02-30"], "text"),
        (["2026-01-01 10:00:00.123456", "2026-01-01 10:00:00"], "timestamp"),
        (["2026-01-01 10:00:00.123456789", "2026-01-01 10:00:00"], "text"),
        (["2026-01-01 10:00:00+02", "2026-01-01 10:00:00"], "text"),
        (["09:30:00", "23:59:59"], "time"),
        (["true", "T", "yes"], "text"),
    ],
)
def test_a_type_changes_no_value(saved, values, kind):
    assert typed(saved(one_column(values))) == (kind, values)


@pytest.mark.parametrize(
    ("value", "kind"), [("1710667596095000000", "integer"), ("9007199254740993.00", "decimal")]
)
def test_a_nan_makes_no_double_of_numbers_that_are_too_long_for_one(saved, value, kind):
    values = [*[value] * 20, "NaN"]

    assert typed(saved(one_column(values))) == (kind, values)


@pytest.mark.parametrize(
    "values",
    [
        [f"{number:.18e}" for number in (0.00632, -18.0, 1 / 3)],
        ["1.5e-07", "39383043616290800", "915150853263168e12"],
    ],
)
def test_doubles_as_numpy_and_r_save_them_are_numbers(saved, values):
    kind, cells = typed(saved(one_column(values)))

    assert (kind, [*map(float, cells)]) == ("float", [*map(float, values)])


@pytest.mark.parametrize(
    ("usual", "late", "kind"),
    [
        ("10", "10.4", "decimal"),
        ("10.5", "10.125", "decimal"),
        ("10", "12345678901234567890", "decimal"),
        ("10", "010", "text"),
        ("", "3", "integer"),
        ("1/1/2026", "2/1/2026", "text"),
        ("2026-01-01", "2026-01-01 10:00:00", "timestamp"),
    ],
)
def test_a_late_value_decides_the_type_too(saved, usual, late, kind):
    found, values = typed(saved(one_column([usual] * 5000 + [late])))

    assert (found, values[-1]) == (kind, late)


def test_a_late_date_settles_the_order_of_day_and_month(saved):
    _, values = typed(saved(one_column(["02/01/2026"] * 5000 + ["02/13/2026"])))

    assert (values[0], values[-1]) == ("2026-02-01", "2026-02-13")


def test_other_columns_settle_the_decimal_mark_and_doubt_is_voiced(saved, caplog):
    assert read(saved("a;b\n1.234;2,5\n"))["a"] == ["1234"]
    assert read(saved("a;b\n1,234;2.5\n"))["a"] == ["1234"]
    assert not caplog.text
    assert read(saved("a;b\n1,234;2\n"))["a"] == ["1,234"]
    assert read(saved("a;b\n1.500;2\n12;3\n"))["a"] == ["1.500", "12"]
    assert "'a' stays text" in caplog.text


def test_only_an_empty_field_and_the_named_text_are_null(saved):
    path = saved("a,b\nNA,NULL\n2,\nNA,NA\n")

    assert read(path) == {"a": ["NA", "2", "NA"], "b": ["NULL", None, "NA"]}
    assert read(path, null="NA") == {"a": [None, "2", None], "b": ["NULL", None, None]}


def test_quotes_may_be_escaped_by_a_backslash(saved):
    assert read(saved('a;b\n1;"{\\"k\\":1}"\n'))["b"] == ['{"k":1}']
    assert read(saved('a;b\n1;"C:\\"\n2;"x"\n'))["b"] == ["C:\\", "x"]


@given(st.lists(st.text("ab,;\"'\n\\#\t ", min_size=1).map("x{}".format), min_size=1, max_size=6))
def test_any_text_survives_quoting(saved, values):
    written = io.StringIO()
    csv.writer(written).writerows([("id", "value"), *enumerate(values)])

    assert read(saved(written.getvalue()))["value"] == values


def test_rows_are_numbered_before_the_filter_and_the_printed_sql_agrees(saved):
    path = saved(VARIANTS["german thousands"], "it's [a]*.csv")
    saved(CLEAN + CLEAN, "it's a.csv")

    with open_snapshot(path, where="paid < 10") as snapshot:
        query = select(snapshot.relation)
        assert row_keys(snapshot) == [{"_row": 2}]
        assert duckdb.sql(snapshot.sql(query)).fetchall() == snapshot.rows(query)
