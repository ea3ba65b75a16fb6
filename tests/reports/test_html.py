import csv
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from tablelaw.errors import UsageError
from tablelaw.findings.evidence import Rule, RuleResult, Suspect
from tablelaw.findings.laws import Measured
from tablelaw.findings.metrics import Metric, WatchResult
from tablelaw.findings.tables import ColumnProfile
from tablelaw.laws.dependency.law import KeyLaw
from tablelaw.laws.reference.law import Reference
from tablelaw.laws.registry import law_from
from tablelaw.reports.contents import LONGEST_LIST, RECENT_RUNS, report_contents
from tablelaw.reports.html import write_report
from tablelaw.store import slots
from tablelaw.store.connection import open_store
from tablelaw.store.tables import attempts
from tablelaw.store.types import now
from tests.support.pages import cells, listing, open_table, section
from tests.support.results import (
    ROWS,
    ZIP_CITY,
    Nights,
    audit,
    dependency,
    full_table,
    rule,
    table,
    unread,
)

MARKUP = '</script><!--<img src=x onerror="window.ran=1"><b>bold</b> &amp; {{data}} %{x}'


@pytest.fixture
def nights(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'store.sqlite'}") as store:
        yield Nights(store)


@pytest.fixture
def view_report(page, nights, tmp_path):
    def view(width=1280, height=6000):
        write_report(nights.store, tmp_path / "report.html")
        page.set_viewport_size({"width": width, "height": height})
        page.goto("about:blank")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return view


def test_the_report_opens_on_what_needs_attention(nights, view_report):
    nights.publish(table("old"), job="forgotten")
    with nights.store.writing() as connection:
        connection.execute(update(attempts).values(finished_at=now() - timedelta(days=9)))
    for name in ("fine", "broken", "down"):
        nights.publish(table(name, rules=[rule()]))
    nights.publish(table("broken", rules=[rule(7, 8)]))
    nights.publish(unread(name="down"))

    page = view_report()

    expect(page.locator("h1")).to_have_text(
        "1 check fails, 1 check was not made, 2 tables need a look"
    )
    rows = section(page, "Needs attention").locator("tbody tr")
    expect(rows).to_contain_text(
        ["failedbrokenzip determines citybroken by 2 rows (new in", "faileddown", "staleold"]
    )
    expect(section(page, "Changes").locator("tbody tr")).to_have_count(2)


def test_a_job_that_failed_before_any_table_is_not_overlooked(nights, view_report):
    nights.publish(table(rules=[rule()]))
    slots.finish(nights.store, nights.start(job="weekly"), "failed", "The source is down.")

    page = view_report()

    expect(page.locator("h1")).to_have_text("1 job did not finish")
    expect(section(page, "Needs attention")).to_contain_text("job weeklyThe source is down.")


def test_an_empty_store_makes_a_report_that_says_so(view_report):
    expect(view_report().locator("h1")).to_have_text("No table has been read yet")


@pytest.mark.parametrize(("keep_values", "dots"), [(True, 3), (False, 1)])
def test_a_table_shows_every_kind_of_finding_at_phone_width(nights, view_report, keep_values, dots):
    for _ in range(2):
        nights.publish(full_table(), keep_values=keep_values)
    page = view_report(width=380, height=9000)

    open_table(page)

    titles = "Checks Ledger Suspects Laws Columns Metrics Decisions Schema Trends"
    expect(page.locator("h2")).to_contain_text(titles.split())
    expect(section(page, "Checks").locator(".plot .scatterlayer .point")).to_have_count(dots)
    expect(section(page, "Trends").locator(".js-plotly-plot")).to_have_count(3)
    expect(page.locator(".graph code")).to_have_text(["zip", "city"])
    expect(section(page, "Ledger").locator(".barlayer .point")).to_have_count(1)
    expect(listing(page, "ledger-duplicate")).to_contain_text("paid twice")
    expect(listing(page, "ledger-duplicate").locator(".row")).to_have_text(["id=7"])
    expect(page.locator(".box h4")).to_have_text(["public.orders", "public.zips"])
    expect(page.locator(".tree .leaf")).to_contain_text("600 rows, 100% right")
    expect(page.get_by_role("columnheader", name="Observed")).to_have_count(3 * keep_values)
    assert page.evaluate("document.documentElement.scrollWidth") == 380

    search, found = page.get_by_role("searchbox", name="Find a table"), page.locator(".results a")
    search.fill("ORDERS")
    expect(found).to_have_text(["public.orders"])
    search.fill("vat")
    expect(found.first).to_have_text("vatpublic.orders")
    found.first.click()
    expect(page.locator("tr:focus td").first).to_have_text("vat")


def test_lists_sort_and_filter_and_the_address_keeps_it(nights, view_report):
    found = [dependency(number, (f"c{number}",)) for number in range(12)]
    nights.publish(table(dependencies=found, rules=[rule(2**63 - 1)]))
    page = view_report()
    open_table(page)
    dependencies = listing(page, "dependency")
    labels = dependencies.locator("td:first-child")

    dependencies.get_by_role("button", name="Exceptions").click()
    expect(labels).to_have_text([f"c{number} determines city" for number in range(11, 1, -1)])
    dependencies.get_by_role("searchbox").fill("C1")
    expect(labels.filter(has_text="c1")).to_have_text(
        [f"c{n} determines city" for n in (11, 10, 1)]
    )
    dependencies.get_by_role("searchbox").fill("c7 det")
    expect(labels).to_have_text(["c7 determines city"])
    expect(section(page, "Checks")).to_contain_text("id=9223372036854775807")

    dependencies.get_by_role("searchbox").fill("c1 det")
    dependencies.get_by_role("searchbox").fill("determines")
    page.get_by_role("link", name="Columns", exact=True).click()
    page.get_by_role("link", name="Overview").click()
    expect(section(page, "Tables")).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(labels.first).to_have_text("c11 determines city")
        expect(dependencies.get_by_role("searchbox")).to_have_value("determines")
        expect(section(page, "Columns")).to_be_focused()

    # A link reaches a law beyond the first rows of its list.
    last = nights.rows("current_findings", "rank", "finding_id")
    page.goto(f"{page.url.partition('?')[0]}?at={max(last)[1]}")
    expect(page.locator("tr:focus td").first).to_have_text("c11 determines city")


def test_a_failing_check_without_listed_rows_shows_its_pairs_or_where_to_look(nights, view_report):
    strict = audit(5, audit="strict", strict=True, flagged_rows=0, rows=())
    nights.publish(table(rules=[rule(violating=3)], audits=[strict, audit(6)]))
    page = view_report()

    open_table(page)

    checks = section(page, "Checks")
    expect(checks).to_contain_text("Not in the store: 3 rows.See whytablelaw explain")
    expect(checks.locator("table", has_text="Disagrees with")).to_contain_text("id=5id=0")


def test_a_long_name_leaves_room_for_the_other_columns(nights, view_report):
    nights.publish(table("quarterly_reconciliation_" * 5, rules=[rule(7)]))

    grid = section(view_report(), "Tables").locator(".scroll")

    assert grid.evaluate("box => box.scrollWidth === box.clientWidth")


def test_markup_in_names_and_cells_stays_text(nights, view_report):
    result = replace(
        full_table(MARKUP, text=MARKUP),
        discoveries=table(dependencies=[dependency(1, (MARKUP,), f"{MARKUP}!")]).discoveries,
        rules=[RuleResult(Rule(KeyLaw((MARKUP,))), None, MARKUP)],
        audits=[audit(MARKUP, audit=MARKUP, dependent=MARKUP)],
    )
    for _ in range(2):
        nights.publish(result, job=MARKUP, keep_values=True)
    page = view_report()

    open_table(page)

    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(section(page, "Suspects").locator(".observed")).to_have_text(f"'{MARKUP}'")
    expect(section(page, "Checks").locator(".ytitle")).to_have_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_the_keyboard_reaches_a_section_and_paper_gets_every_plot(nights, view_report):
    for _ in range(2):
        nights.publish(full_table())
    page = view_report(height=300)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    open_table(page)

    page.get_by_role("link", name="Suspects", exact=True).press("Enter")
    expect(section(page, "Suspects")).to_be_focused()
    page.keyboard.press("Tab")
    expect(section(page, "Suspects").locator(":focus")).to_be_in_viewport()

    expect(section(page, "Trends").locator(".js-plotly-plot")).to_have_count(0)
    page.pdf()
    expect(section(page, "Trends").locator(".plot:has(.point)")).to_have_count(3)


def test_values_are_told_apart_sort_as_numbers_and_download(nights, view_report):
    texts = ["Ely ", "", None, "NULL", "a\xa0b", "=1+1", "98.5", "-40", "98.125", "-5.5", "-900"]
    suspects = [
        Suspect(ZIP_CITY, {"id": text}, "city", 1 - at / 100, None, str(at), text, reason="typo")
        for at, text in enumerate(texts)
    ]
    nights.publish(table(suspects=suspects), keep_values=True)
    page = view_report()
    open_table(page)
    grid = listing(page, "suspect-list")
    grid.get_by_role("button", name="Show 1 more").click()

    shown = ["'Ely '", "''", "NULL", "'NULL'", "'a\\u{a0}b'", "'=1+1'", *texts[6:]]
    assert cells(grid, "Observed").all_text_contents() == shown
    keys = ["id='Ely '", "id=''", "id=NULL", "id='NULL'"]
    assert cells(grid, "Row").all_text_contents()[:4] == keys

    grid.get_by_role("button", name="Observed").click()
    amounts = ["-900", "-40", "-5.5", "98.125", "98.5"]
    assert cells(grid, "Observed").all_text_contents()[:5] == amounts

    with page.expect_download() as download:
        grid.get_by_role("button", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        saved = [row["Observed"] for row in csv.DictReader(file)]
    assert saved == [*amounts, "", "'=1+1", "a\xa0b", "Ely ", "NULL", ""]


def test_an_audit_keeps_its_extremes_when_cut_and_its_dates_in_any_zone(nights, view_report):
    second_of_march = datetime(2026, 3, 2, tzinfo=UTC).timestamp()
    found = audit(*range(LONGEST_LIST + 200), sample=((second_of_march, 19.0),))
    # The last by rank have the largest impacts, up and down in turn.
    rows = [
        replace(row, rank=at + 1, impact=float(at * (-1) ** at), point=(second_of_march, 1.0))
        for at, row in enumerate(found.rows)
    ]
    dated = [ColumnProfile("total", "DATE", 0, 10), ColumnProfile("vat", "DOUBLE", 0, 10)]
    nights.publish(table(audits=[replace(found, rows=rows)], columns=dated), keep_values=True)
    page = view_report()
    open_table(page)
    grid = section(page, "Checks").locator(".grid")

    for extremes in (["1,198", "1,196", "1,194"], ["-1,199", "-1,197", "-1,195"]):
        grid.get_by_role("button", name="Impact").click()
        assert cells(grid, "Impact").all_text_contents()[:3] == extremes

    axis = page.locator(".js-plotly-plot").evaluate("plot => plot._fullLayout.xaxis.range")
    ends = [datetime.fromisoformat(end) for end in axis]
    assert abs(ends[0] + (ends[1] - ends[0]) / 2 - datetime(2026, 3, 2)) < timedelta(hours=1)


def test_a_bad_night_shows_its_alert_and_its_metric_and_later_its_age(nights, view_report):
    def watched(*values):
        days = [
            Metric("row_count", None, "day", date(2026, 1, day), value, 90, 110)
            for day, value in enumerate(values, 1)
        ]
        others = [replace(each, metric="null_share", column_name="zip") for each in days]
        if values[-1] < 90:
            days[-1] = replace(days[-1], unusual=True, new=values[-2] > 90, detail="too few rows")
        return table(watch=WatchResult("day", [*days, *others]))

    nights.publish(watched(100, 101, 99))
    nights.publish(watched(100, 101, 99, 7))
    page = view_report()

    expect(page.locator("h1")).to_have_text("1 alert")
    expect(page.locator(".banner")).to_have_count(0)
    attention = section(page, "Needs attention")
    expect(attention.locator("tbody tr")).to_contain_text(["row_counttoo few rows"])
    attention.get_by_role("link", name="row_count").click()
    plot = page.locator(".card:focus .js-plotly-plot")
    drawn = plot.evaluate("plot => plot.data.map((trace) => trace.y)")
    assert drawn == [[90] * 4, [110] * 4, [100, 101, 99, 7], [7]]
    page.get_by_role("link", name="null_share(zip)").click()
    expect(page.locator(".card:focus h3")).to_have_text("null_share(zip)")

    nights.publish(watched(100, 101, 99, 7, 6))
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=9, hours=1))
    view_report()
    expect(page.locator("h1")).to_have_text("1 warning")
    expect(page.locator(".banner")).to_contain_text("This report is 9 days old")


def test_laws_of_every_kind_are_shown_in_their_own_words(nights, view_report):
    definitions = {
        "formula": {"formula": "vat = 0.19 * total"},
        "order": {"order": "vat <= total"},
        "filled": {"not_null": ["zip"]},
        "values": {"column": "city", "values": ["Ely", "Rye"]},
    }
    laws = {kind: law_from(kind, definition) for kind, definition in definitions.items()}
    found = {kind: [Measured(law, 4, ROWS)] for kind, law in laws.items()}
    nights.publish(table(discoveries=found, dependencies=[dependency(0, ())]))
    page = view_report()
    open_table(page)

    headings = [laws["formula"].heading, laws["order"].heading, "Dependencies"]
    assert {*section(page, "Laws").locator("h3").all_text_contents()} == {*headings}
    sentences = section(page, "Laws").locator("td:first-child").all_text_contents()
    assert {*sentences} == {
        laws["formula"].describe(),
        laws["order"].describe(),
        "city has one value",
    }
    expect(page.locator('[data-anchor="column:zip"]')).to_contain_text("never NULL, except in 4")
    expect(page.locator('[data-anchor="column:city"]')).to_contain_text("city has 2 usual values")
    assert "Rye" not in page.locator("#data").text_content()


def refers(name, **orphans):
    laws = [
        Measured(Reference((f"{parent}_id",), parent, ("id",)), rows, ROWS)
        for parent, rows in orphans.items()
    ]
    return table(name, discoveries={"reference": laws})


def test_a_small_schema_is_drawn_whole_and_a_large_one_around_a_table(nights, view_report):
    for result in (refers("a", b=0, c=12), refers("b", c=0, b=0), refers("c", a=0), table("d")):
        nights.publish(result)
    page = view_report()
    boxes = page.locator(".box")

    assert {*boxes.all_text_contents()} == {
        "aidkeyc_id12 orphansb_id",
        "bidkeyb_id ↺c_id",
        "cidkeya_id",
    }
    expect(page.locator(".map path")).to_have_count(4)
    expect(page.locator(".map path.bad")).to_have_count(1)
    assert len({box.bounding_box()["x"] for box in boxes.all()}) == 3
    expect(section(page, "Map")).to_contain_text("1 more table has no reference")

    for number in range(20):
        nights.publish(refers(f"t{number}", c=number))
    view_report()
    expect(boxes.locator("h4")).to_have_text(["t19", "c"])
    boxes.get_by_role("link", name="c", exact=True).click()
    expect(boxes).to_have_count(9)
    expect(section(page, "Map")).to_contain_text("Not drawn: 14 more references of c")
    page.get_by_role("combobox").select_option("t3")
    expect(boxes).to_contain_text(["t3c_id3 orphans", "cidkey"])


def test_the_runs_of_other_tables_hide_no_changes(nights, view_report):
    nights.publish(table("first", dependencies=[dependency()]))
    nights.publish(table("first", dependencies=[dependency(9)]))
    for _ in range(RECENT_RUNS):
        nights.publish(table("other"))

    expect(section(view_report(), "Changes").locator("tbody tr")).to_contain_text(
        ["worsealertfirst"]
    )


def test_a_long_list_is_cut_with_its_full_length_on_either_store(store_url):
    with open_store(store_url) as store:
        nights = Nights(store)
        nights.publish(replace(full_table(), rules=[rule(*range(LONGEST_LIST + 5))]))
        nights.publish(table("other"), job="weekly")

        (shown,) = report_contents(store, ["nightly"])["tables"]

    violations = shown["lists"]["violations"]
    assert len(violations["rows"]) == LONGEST_LIST
    assert violations["rows"][0][violations["names"].index("listed_of")] == LONGEST_LIST + 5
    assert len(shown["lists"]["finding_history"]["rows"]) == 2


def test_a_cut_list_of_changes_keeps_the_gravest(nights):
    found = [dependency(0, (f"c{number}",)) for number in range(LONGEST_LIST)]
    nights.publish(table(dependencies=[dependency()]))
    nights.publish(table(dependencies=[*found, dependency(9)]))

    lists = report_contents(nights.store, [])["tables"][0]["lists"]

    first = dict(zip(lists["changes"]["names"], lists["changes"]["rows"][0], strict=True))
    assert (first["change"], first["listed_of"]) == ("worse", LONGEST_LIST + 1)
    assert [row[-2] for row in lists["finding_history"]["rows"]] == [0, 9]


def test_an_unknown_job_or_folder_is_explained(nights, tmp_path):
    nights.publish(table())

    with pytest.raises(UsageError, match="Did you mean 'nightly'"):
        write_report(nights.store, tmp_path / "report.html", ["nighty"])
    with pytest.raises(UsageError, match="Cannot write"):
        write_report(nights.store, tmp_path)
