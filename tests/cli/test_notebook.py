"""Results in a notebook."""

import pickle

import pandas as pd
import pyarrow as pa
import pytest

import tablelaw


@pytest.fixture
def frame():
    columns = {
        "id": range(1000, 1300),
        "sku": [f"s{n % 12}" for n in range(300)],
        "<brand>": ["<odd>" if n == 7 else f"b{n % 12 // 3}" for n in range(300)],
    }
    return pd.DataFrame(columns, index=[f"r{n}" for n in range(300)]).iloc[::-1]


def dependency(result):
    [found] = (each for each in result.discoveries["dependency"] if each.violating_rows)
    return found


@pytest.mark.parametrize("settings", [{}, {"key": ["id"]}, {"where": "id <> 1100"}])
def test_suspects_and_rows_are_under_the_frames_own_index(frame, settings):
    result = tablelaw.profile(frame, **settings)

    assert result.to_frame("suspects")["observed"].to_dict() == {"r7": "<odd>"}
    assert result.rows(dependency(result)).equals(frame.loc[["r7"]])


def test_a_rules_rows_keep_to_its_filter_and_other_sources_give_whole_rows(frame):
    rules = [{"column": "id", "max": 1001, "where": "id < 1004"}]
    own = tablelaw.profile(frame, rules=rules, kinds=["key"])
    other = tablelaw.profile(pa.table(frame), rules=rules, kinds=["key"])

    assert list(own.rows(own.rules[0]).index) == ["r3", "r2"]
    assert sorted(other.rows(other.rules[0])["id"]) == [1002, 1003]
    assert own.to_frame("rules")["violating_rows"].tolist() == [2]
    assert own.to_frame()["law"].tolist() == ["id is unique"]
    assert own.to_frame("flagged_rows").empty


def test_orphans_among_several_frames_are_under_their_frames_index():
    customers = pd.DataFrame({"customer_id": range(100, 200)})
    ids = [999 if n == 5 else 100 + n % 100 for n in range(400)]
    orders = pd.DataFrame({"customer_id": ids}, index=range(800, 0, -2))

    result = tablelaw.profile({"customers": customers, "orders": orders})["orders"]

    assert list(result.rows(result.discoveries["reference"][0]).index) == [790]


def test_it_shows_as_a_table_in_which_values_stay_text(frame):
    html = tablelaw.profile(frame)._repr_html_()

    assert "<td>sku determines &lt;brand&gt;</td><td>1</td><td>300</td>" in html
    assert "<odd>" not in html


def test_a_pickle_holds_the_findings_but_not_the_source(frame):
    result = tablelaw.profile(frame)
    copy = pickle.loads(pickle.dumps(result))

    assert copy.to_frame().equals(result.to_frame())
    with pytest.raises(tablelaw.TablelawError, match="has no source"):
        copy.rows(dependency(copy))
