from datetime import timedelta
from decimal import Decimal

import pytest
from psycopg.conninfo import conninfo_to_dict

from tablelaw.config.loading import MAX_BYTES, MAX_VALUES, load_config
from tablelaw.errors import UsageError
from tablelaw.urls import libpq_url, without_password

SOURCE = "sources: {shop: {url: shop.duckdb}}\n"


@pytest.fixture
def load(tmp_path):
    def load_text(text, encoding="utf-8"):
        path = tmp_path / "tablelaw.yml"
        path.write_bytes(text.encode(encoding))
        return load_config(path)

    return load_text


def job(settings):
    return f"{SOURCE}jobs:\n  nightly: {{source: shop, {settings}}}\n"


def test_relative_paths_start_at_the_folder_of_the_file(load, tmp_path):
    config = load(SOURCE)

    assert config.sources["shop"].url == str(tmp_path / "shop.duckdb")
    assert config.store == f"sqlite:///{tmp_path / 'tablelaw.sqlite'}"


@pytest.mark.parametrize("password", ["p@ss", "a:b/c?d#e", "100%", "x: {y", "${OTHER}", "a&b=c"])
@pytest.mark.parametrize(
    "place", ["reader:${PASSWORD}@db/shop", "${LOGIN}@db/shop", "db/shop?password=${PASSWORD}"]
)
def test_any_password_can_come_from_the_environment(load, monkeypatch, place, password):
    monkeypatch.setenv("LOGIN", f"reader:{password}")
    monkeypatch.setenv("PASSWORD", password)

    config = load(f'sources: {{shop: {{url: "postgresql://{place}"}}}}')

    parts = conninfo_to_dict(libpq_url(config.sources["shop"].url))
    assert (parts["password"], parts["host"]) == (password, "db")


def test_a_whole_url_from_the_environment_is_left_as_it_is(load, monkeypatch):
    monkeypatch.setenv("URL", "postgresql://reader:p%40ss@db/shop")

    assert load('store: "${URL}"').store == "postgresql://reader:p%40ss@db/shop"


def test_names_that_yaml_would_retype_stay_as_written(load):
    config = load(job("tables: [{name: 2024, exclude: [no, on, 010, 1.50, 2026-01-01]}]"))

    [table] = config.jobs["nightly"].tables
    assert (table.name, table.exclude) == ("2024", ("no", "on", "010", "1.50", "2026-01-01"))


@pytest.mark.parametrize("text", ["NA", "NULL", "null"])
def test_null_is_the_name_of_a_setting(load, text):
    assert load(f"sources: {{file: {{url: a.csv, null: {text}}}}}").sources["file"].null == text


@pytest.mark.parametrize(
    "url", ["u:CANARY@db/shop", "postgresql:/u:CANARY@db/shop", "password=CANARY host=db"]
)
def test_a_mistyped_url_does_not_become_a_path_with_a_password_in_it(load, url):
    config = load(f'{{store: "{url}", sources: {{shop: {{url: "{url}"}}}}}}')

    assert "CANARY" not in without_password(config.store)
    assert "CANARY" not in without_password(config.sources["shop"].url)


def test_thresholds_sizes_and_durations_are_exact(load):
    config = load(job("discovery: {max_error: 0.29}, limits: {memory: 2GB, time_per_table: 1h30m}"))

    nightly = config.jobs["nightly"]
    assert nightly.discovery.max_error == Decimal("0.29")
    assert nightly.limits.memory == 2 * 10**9
    assert nightly.limits.time_per_table == timedelta(minutes=90)


def test_a_table_overrides_discovery_key_by_key(load):
    tables = "[a, {name: b, discovery: {max_lhs: 1}}, {name: c, discovery: false}]"
    nightly = load(job(f"discovery: {{keep: all}}, tables: {tables}")).jobs["nightly"]

    a, b, c = map(nightly.discovery_for, nightly.tables)
    assert (a.keep, a.max_lhs, b.keep, b.max_lhs, c) == ("all", 3, "all", 1, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(load, encoding):
    assert "nightly" in load(job("engine: auto").replace("\n", "\r\n"), encoding).jobs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            job("discovery: {max_eror: 0}"),
            "discovery.max_eror: is not a setting. Did you mean 'max_error'",
        ),
        (job("max_error: 0"), "belongs at another level"),
        (job("discovery: {max_error: 5}"), "discovery.max_error: should be less than 1"),
        (job("limits: {time_per_table: 30}"), "with its unit"),
        (job("limits: {time_per_table: 0s}"), "should be greater than 0"),
        (job("tables: [{name: t, rules: [{fresh: a, within: 0s}]}]"), "or equal to 1s"),
        (job("tables: [{name: t, rules: [{not_null: []}]}]"), "not_null: should not be empty"),
        (job("tables: [{name: t, rules: [{unique: []}]}]"), "unique: should not be empty"),
        (job("timezone: Mars/Olympus"), "timezone"),
        (job("schedule: nightly"), "five cron fields"),
        (
            job("tables: [{name: t, rules: [{determinant: a}]}]"),
            r"rules\[0\]: dependent: is missing",
        ),
        (job("engine: auto, engine: hybrid"), "line 3: 'engine' is given twice"),
        (SOURCE + "jobs: {nightly: {source: shp}}", "Did you mean 'shop'"),
        ('store: "${NOT_SET_ANYWHERE}"', "NOT_SET_ANYWHERE is not set"),
        ("", "holds no settings"),
        ("jobs: &self {again: *self}", "without end"),
        ("#" * (MAX_BYTES + 1), "larger than 4 MB"),
        ("a: " + "[" * 5000, "not (valid )?YAML"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


def test_aliases_that_multiply_are_refused(load):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]

    with pytest.raises(UsageError, match="without end"):
        load("\n".join(["l0: &l0 x", *levels]))


@pytest.mark.parametrize(
    "text",
    [
        "store: [postgresql://u:CANARY@db/shop",
        "store: [postgresql://u:CANARY@db/shop]",
        'sources: {shop: "postgresql://u:CANARY@db/shop"}',
        'sources: {shop: {"postgresql://u:CANARY@db/shop"}}',
        'jobs: {nightly: {source: "postgresql://u:CANARY@db/shop"}}',
    ],
)
def test_no_message_quotes_a_password(load, text):
    with pytest.raises(UsageError) as refusal:
        load(text)

    assert "CANARY" not in str(refusal.value)


def test_a_very_long_list_is_refused_as_such(load):
    with pytest.raises(UsageError, match=f"holds {MAX_VALUES:,} values or more"):
        load(job(f"tables: [{'t,' * 1_500_000}]"))


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ("tables: [{name: t, key: [a, a]}]", "tables[0].key"),
        ("tables: [{nme: t}]", "tables[0].nme"),
        ("tables: [{name: t, audits: [{name: a, determinant: [[x]]}]}]", "determinant[0]"),
        ("tables: [{name: t, audits: [{name: a, determinat: [x]}]}]", "determinat"),
        ("tables: [{name: t, rules: [{unique: [a], max_error: lots}]}]", "max_error"),
        ("tables: []", "tables"),
    ],
)
def test_one_mistake_brings_one_complaint(load, settings, place):
    with pytest.raises(UsageError) as refusal:
        load(job(settings))

    [complaint] = str(refusal.value).splitlines()
    assert f"{place}: " in complaint


def test_variables_in_sql_must_be_set_but_are_not_filled_in(load, monkeypatch):
    table = "{name: '${T}', where: 'a = ${T}', computed: {b: '${T}'}}"
    text = f"{SOURCE}jobs: {{computed: {{source: '${{T}}', tables: [{table}]}}}}"
    monkeypatch.setenv("T", "shop")

    [entry] = load(text).jobs["computed"].tables

    assert (entry.name, entry.where, entry.computed) == ("shop", "a = ${T}", {"b": "${T}"})
    with pytest.raises(UsageError, match="NOT_SET_ANYWHERE is not set"):
        load(text.replace("a = ${T}", "${NOT_SET_ANYWHERE}"))
