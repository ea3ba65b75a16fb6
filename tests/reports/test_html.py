import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect, sync_playwright
from sqlalchemy import update

from tablelaw.errors import UsageError
from tablelaw.findings.evidence import Rule, RuleResult
from tablelaw.laws.dependency.law import KeyLaw
from tablelaw.reports.contents import LONGEST_LIST, report_contents
from tablelaw.reports.html import write_report
from tablelaw.store import slots
from tablelaw.store.connection import open_store
from tablelaw.store.tables import attempts
from tablelaw.store.types import now
from tests.support.results import Nights, audit, dependency, full_table, rule, table, unread

MARKUP = '</script><!--<img src=x onerror="window.ran=1"><b>bold</b> &amp; {{data}} %{x}'
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def nights(tmp_path):
    with open_store(f"sqlite:///{tmp_path / 'store.sqlite'}") as store:
        yield Nights(store)


@pytest.fixture
def view_report(browser, nights, tmp_path):
    """Opens the report offline, and fails the test on a script error or a request."""
    context = browser.new_context(offline=True)
    page, faults, path = context.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", faults.append)
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))

    def view(width=1280):
        write_report(nights.store, path)
        page.set_viewport_size({"width": width, "height": 6000})
        page.goto(path.as_uri())
        return page

    yield view
    context.close()
    assert faults == []


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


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
        ["failedbrokenzip → citybroken by 2 rows", "faileddown", "staleold"]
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
    page = view_report(width=380)

    section(page, "Tables").get_by_role("link").click()

    titles = "Checks Dependencies Keys Suspects Decisions Schema Trends Columns"
    expect(page.locator("h2")).to_contain_text(titles.split())
    expect(section(page, "Checks").locator(".plot .scatterlayer .point")).to_have_count(dots)
    expect(section(page, "Trends").locator(".js-plotly-plot")).to_have_count(3)
    expect(page.locator(".graph code")).to_have_text(["zip", "city"])
    expect(page.locator(".tree .leaf")).to_contain_text("600 rows, 100% right")
    expect(page.get_by_role("columnheader", name="Observed")).to_have_count(3 * keep_values)
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_lists_sort_and_filter(nights, view_report):
    found = [dependency(number, (f"c{number}",)) for number in range(12)]
    nights.publish(table(dependencies=found, rules=[rule(2**63 - 1)]))
    page = view_report()
    section(page, "Tables").get_by_role("link").click()
    dependencies = section(page, "Dependencies")
    labels = dependencies.locator("td:first-child")

    dependencies.get_by_role("button", name="Exceptions").click()
    expect(labels).to_have_text([f"c{number} → city" for number in range(11, 1, -1)])
    dependencies.get_by_role("searchbox").fill("C1")
    expect(labels.filter(has_text="c1")).to_have_text(["c11 → city", "c10 → city", "c1 → city"])
    dependencies.get_by_role("searchbox").fill("c7 →")
    expect(labels).to_have_text(["c7 → city"])
    expect(section(page, "Checks")).to_contain_text("id=9223372036854775807")


def test_a_failing_check_without_listed_rows_shows_its_pairs_or_where_to_look(nights, view_report):
    strict = audit(5, audit="strict", strict=True, flagged_rows=0, rows=())
    nights.publish(table(rules=[rule(violating=3)], audits=[strict, audit(6)]))
    page = view_report()

    section(page, "Tables").get_by_role("link").click()

    checks = section(page, "Checks")
    expect(checks).to_contain_text("Not in the store: 3 rows. See tablelaw explain")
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

    section(page, "Tables").get_by_role("link").click()

    expect(page.locator("h1")).to_contain_text(MARKUP)
    expect(section(page, "Suspects").locator(".observed")).to_have_text(MARKUP)
    expect(section(page, "Checks").locator(".ytitle")).to_have_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_a_long_list_is_cut_with_its_full_length_on_either_store(store_url):
    with open_store(store_url) as store:
        nights = Nights(store)
        nights.publish(replace(full_table(), rules=[rule(*range(LONGEST_LIST + 5))]))
        nights.publish(table("other"), job="weekly")

        (shown,) = report_contents(store, ["nightly"])["tables"]

    violations = shown["lists"]["violations"]
    assert len(violations["rows"]) == LONGEST_LIST
    assert violations["rows"][0][violations["names"].index("listed_of")] == LONGEST_LIST + 5
    assert len(shown["lists"]["dependency_history"]["rows"]) == 1


def test_a_cut_list_of_changes_keeps_the_gravest(nights):
    found = [dependency(0, (f"c{number}",)) for number in range(LONGEST_LIST)]
    nights.publish(table(dependencies=[dependency()]))
    nights.publish(table(dependencies=[*found, dependency(9)]))

    lists = report_contents(nights.store, [])["tables"][0]["lists"]

    first = dict(zip(lists["changes"]["names"], lists["changes"]["rows"][0], strict=True))
    assert (first["change"], first["listed_of"]) == ("worse", LONGEST_LIST + 1)
    assert [row[-1] for row in lists["dependency_history"]["rows"]] == [0, 0.009]


def test_an_unknown_job_or_folder_is_explained(nights, tmp_path):
    nights.publish(table())

    with pytest.raises(UsageError, match="Did you mean 'nightly'"):
        write_report(nights.store, tmp_path / "report.html", ["nighty"])
    with pytest.raises(UsageError, match="Cannot write"):
        write_report(nights.store, tmp_path)
