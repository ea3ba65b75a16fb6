"""How rows are named in the store, and how mutes follow them."""

import hashlib
import json
import random
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from typer.testing import CliRunner

from tablelaw.cli.app import app
from tablelaw.errors import UsageError
from tablelaw.sources.personal import looks_personal
from tests.support.cli import stored, write_config

ZIP_CITY = {"determinant": ["zip"], "dependent": "city"}
AUDIT = {"name": "costs", "determinant": ["zip"], "dependent": ["cost"]}


class Shop:
    """A job on the table `t`, whose rows are `(code, zip, city, note)`."""

    def __init__(self, folder, database=None):
        self.folder, self.database = folder, database

    def configure(self, kinds=("key",), **table):
        url = self.database.url if self.database else "t.csv"
        table = {"name": "t", "rules": [ZIP_CITY], **table}
        discovery = {"kinds": list(kinds)} if kinds else False
        write_config(self.folder, url, [table], discovery=discovery, watch=False)

    def __call__(self, *words):
        return CliRunner().invoke(app, [*words, "-c", "tablelaw.yml"], catch_exceptions=False)

    def night(self, rows, names=("code", "zip", "city", "note")):
        """Build the table anew, run the job, and return its exit status."""
        if self.database:
            self.database.load("t", **dict(zip(names, zip(*rows, strict=True), strict=True)))
        else:
            lines = (",".join(map(str, row)) + "\n" for row in [names, *rows])
            (self.folder / "t.csv").write_text("".join(lines))
        return self("run").exit_code

    def mute(self, *options):
        return self("mute", self.finding("current_rules"), *options)

    def finding(self, view):
        return stored(self.folder, f"SELECT finding_id FROM {view}")[0][0]

    def listed(self, triage="open"):
        query = f"SELECT row_key FROM current_violations WHERE triage = '{triage}' ORDER BY 1"
        return [json.loads(key) for (key,) in stored(self.folder, query)]


@pytest.fixture
def shop(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path, database)


@pytest.fixture
def file_shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Shop(tmp_path)


def good_rows(code="N{}"):
    return [(code.format(100 + n), n % 4, f"c{n % 4}", "a") for n in range(60)]


def test_a_discovered_key_names_the_rows_and_their_mutes_follow_it(shop):
    shop.configure()
    shop.night([*good_rows(), ("N7", 1, "X", "a"), ("N8", 1, "X", "a")])
    assert shop.listed() == [{"code": "N7"}, {"code": "N8"}]
    assert "code=N7" in shop("explain", shop.finding("current_rules")).stdout
    shop.mute("--row", "N7")

    # Another row with the same values takes its place, and its note is edited.
    shop.night([("N7", 1, "X", "edited"), *good_rows()[1:], ("N9", 1, "X", "a")])
    assert (shop.listed("muted"), shop.listed()) == ([{"code": "N7"}], [{"code": "N9"}])

    shop.night([*good_rows(), ("N7", 1, "Y", "a")])
    assert shop.listed() == [{"code": "N7"}]


def test_a_mute_stays_with_its_row_when_the_key_is_no_longer_unique(file_shop):
    file_shop.configure()
    file_shop.night([("N7", 1, "X", "a"), *good_rows()])
    file_shop.mute("--baseline")

    file_shop.night([("N7", 1, "X", "other"), ("N7", 1, "X", "a"), *good_rows()])

    assert (file_shop.listed(), file_shop.listed("muted")) == ([{"_row": 1}], [{"_row": 2}])


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_mutes_cover_just_the_rows_that_were_muted_however_they_move(shop, seed):
    draw = random.Random(seed)
    shop.configure(kinds=())
    kinds = [("N1", 1, city, note) for city in "XY" for note in "ab"]
    muted = Counter()
    for night in range(6):
        bad = Counter(draw.choices(kinds, k=draw.randint(2, 6)))
        rows = [*good_rows(), *bad.elements()]
        draw.shuffle(rows)

        status = shop.night(rows)

        assert len(shop.listed()) == (bad - muted).total()
        assert status == bool(bad - muted)
        if night in (0, 3):
            shop.mute("--baseline")
            muted |= bad


def test_muted_duplicates_stay_muted_and_old_when_they_swap_places(shop):
    shop.configure(kinds=(), rules=[{"unique": ["code"]}])
    twins = [("N1", 1, "c1", note) for note in "abc"]
    shop.night([*twins, *good_rows()])
    shop.mute("--baseline")
    first_seen = "SELECT DISTINCT first_seen_at FROM current_violations"
    before = stored(shop.folder, first_seen)

    assert shop.night([*good_rows(), *reversed(twins)]) == 0
    assert stored(shop.folder, first_seen) == before
    assert shop.night([*good_rows(), *twins[1:], ("N1", 1, "c1", "new")]) == 1
    assert len(shop.listed()) == 1


def test_a_file_keeps_its_row_numbers_beside_the_key(file_shop):
    file_shop.configure()
    names = "id", "zip", "city", "note"
    rows = [(2, 1, "X", "a"), (3, 1, "X", "a"), *good_rows("{}")]
    file_shop.night(rows, names)
    assert file_shop.listed() == [{"_row": 1, "id": 2}, {"_row": 2, "id": 3}]

    with pytest.raises(UsageError, match="fits several"):
        file_shop.mute("--row", "2")
    file_shop.mute("--row", '{"_row": 1}', "--row", '{"id": 3}')

    assert file_shop.night([(1, 0, "c0", "a"), *rows], names) == 0
    file_shop.mute("--undo", "--row", '{"_row": 3}')
    assert file_shop.listed() == [{"_row": 3, "id": 3}]


@pytest.mark.parametrize("code", ["p{}@example.org", "Ann Lee{}"])
def test_a_personal_discovered_key_is_followed_but_not_shown(file_shop, code):
    file_shop.configure()
    file_shop.night([(code.format(7), 1, "X", "a"), *good_rows(code)])
    file_shop.mute("--baseline")

    assert file_shop.night([*good_rows(code), (code.format(7), 1, "X", "edited")]) == 0
    assert file_shop.listed("muted") == [{"_row": 61}]


def as_first_released(folder, row_key, values):
    """Rewrite the only violation and its mute as release 0.1.0 wrote them."""
    [(secret,)] = stored(folder, "SELECT secret FROM secrets")
    plain = json.dumps([row_key, values], sort_keys=True).encode()
    name = json.dumps(row_key)
    message = (name + hashlib.blake2b(plain, digest_size=8).hexdigest()).encode()
    sealed = hashlib.blake2b(message, key=bytes.fromhex(secret), digest_size=16).hexdigest()
    with closing(sqlite3.connect(folder / "tablelaw.sqlite")) as store, store:
        for table in ("mutes", "violations"):
            store.execute(f"UPDATE {table} SET fingerprint = ?, row_key = ?", (sealed, name))


def test_a_mute_of_a_place_by_the_first_release_holds_and_then_follows_its_row(shop):
    shop.configure()
    bad = ("N7", 1, "X", "a")
    shop.night([bad, *good_rows()])
    shop.mute("--baseline")
    place = {"rowid": 0}
    if shop.database.kind == "postgres":
        [(oid,)] = shop.database.execute("SELECT 't'::regclass::oid")
        place = {"tableoid": oid, "ctid": "(0,1)"}
    as_first_released(shop.folder, place, {"zip": "1", "city": "X"})

    assert shop("run").exit_code == 0
    shop.night([("N8", 1, "X", "a"), bad, *good_rows()])
    assert (shop.listed("muted"), shop.listed()) == ([{"code": "N7"}], [{"code": "N8"}])


@pytest.fixture
def people(shop):
    shop.database.execute(
        """CREATE TABLE t (code text PRIMARY KEY, zip int, city text, cost int);
        INSERT INTO t SELECT 'p' || n || '@example.org', n % 4,
            CASE n WHEN 7 THEN 'X' ELSE 'c' || n % 4 END, CASE n WHEN 8 THEN 90 ELSE 10 END
        FROM generate_series(1, 60) s(n)"""
    )
    shop.configure(kinds=(), audits=[AUDIT])
    shop("run")
    return shop


def test_a_hidden_key_is_resolved_by_mute_explain_and_export(people):
    [hidden] = people.listed()
    assert hidden["code"].startswith("hidden:")

    for name in ("p7@example.org", hidden["code"], json.dumps({"code": "p7@example.org"})):
        people.mute("--row", name)
        assert people.listed("muted") == [hidden]
        people.mute("--undo", "--row", name)
        assert people.listed() == [hidden]
    for command in ("explain", "export"):
        assert "p7@example.org" in people(command, people.finding("current_rules")).stdout
    [pair] = stored(people.folder, "SELECT row_key, witness_key FROM current_anomaly_rows")
    explained = people("explain", people.finding("current_audits"), "--pair", *pair)
    assert "code=p8@example.org" in explained.stdout


def test_a_mute_of_an_address_by_the_first_release_holds_and_is_hidden(people):
    [hidden] = people.listed()
    people.mute("--baseline")
    as_first_released(people.folder, {"code": "p7@example.org"}, {"zip": "3", "city": "X"})

    people("run")

    assert people.listed("muted") == [hidden]
    assert stored(people.folder, "SELECT row_key FROM current_mutes") == [(json.dumps(hidden),)]


def test_a_key_that_is_asked_for_is_stored_as_it_is_and_keeps_its_mutes(people):
    people.mute("--baseline")
    people.configure(kinds=(), key=["code"])

    assert people("run").exit_code == 0
    assert people.listed("muted") == [{"code": "p7@example.org"}]


def test_a_pair_is_named_by_the_discovered_key(shop):
    shop.configure(audits=[AUDIT], rules=[])
    rows = [(f"N{n}", n % 4, 90 if n == 8 else 10) for n in range(60)]
    shop.night(rows, ("code", "zip", "cost"))
    [pair] = stored(shop.folder, "SELECT row_key, witness_key FROM current_anomaly_rows")

    assert json.loads(pair[0]) == {"code": "N8"}
    assert "code=N8" in shop("explain", shop.finding("current_audits"), "--pair", *pair).stdout


@pytest.mark.parametrize(
    ("column", "text", "personal"),
    [
        ("k", "ann@example.org", True),
        ("k", "+49 30 901820", True),
        ("k", "(415) 555-2671", True),
        ("k", "07700 900123", True),
        ("k", "078-05-1120", True),
        ("k", "GB82 WEST 1234 5698 7654 32", True),
        ("k", "4111111111111111", True),
        ("mobilePhone", "4155552671", True),
        ("acct", "12345678", True),
        ("username", "ann", True),
        ("k", "4111111111111112", False),
        ("k", "2024-01-31", False),
        ("order_id", "4155552671", False),
        ("account_id", "17", False),
        ("email_id", "1234567", False),
        ("account_id", "3f2b8c1e-9a41-4c7d-8e55-0123456789ab", False),
        ("tailnum", "N10156", False),
    ],
)
def test_a_key_is_judged_by_its_values_and_then_by_its_name(column, text, personal):
    assert looks_personal(column, [text]) == personal
