import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.store.alert_state import AlertState, advance


def told(first, *errors, threshold=0.05):
    state, news = AlertState(first), []
    for error in errors:
        state, change = advance(state, error, accepted=error <= threshold)
        news.append(change)
    return news


@pytest.mark.parametrize(
    ("errors", "news"),
    [
        ((0, 0.0001), ["worse"]),
        ((0.01, 0.011, 0.012, 0.013), [None, None, "worse"]),
        ((0.02, 0.019, 0), [None, "better"]),
        ((0, 0.3, 0.6, 0), ["broken", None, "better"]),
        ((0.049, 0.051, 0.049, 0.049, 0.049), ["broken", None, None, "better"]),
    ],
)
def test_what_is_news(errors, news):
    assert told(*errors) == news


@pytest.mark.parametrize(("over", "under"), [(0.051, 0.049), (0.06, 0.04)])
def test_wavering_about_the_threshold_is_told_once(over, under):
    assert told(under, *[over, under] * 15) == ["broken"] + [None] * 29


def test_wide_swings_fall_silent_after_the_first_relapse():
    assert told(0, *[0.2, 0] * 15) == ["broken", "better", "broken"] + [None] * 27


@given(st.lists(st.sampled_from([0, 0.01, 0.049, 0.051, 0.3]), min_size=1, max_size=20))
def test_what_was_last_told_is_never_rosier_than_the_truth(errors):
    broken = False
    for error, change in zip(errors, told(0, *errors), strict=True):
        broken = change == "broken" if change else broken
        assert broken or error <= 0.05
