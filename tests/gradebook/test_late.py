from datetime import UTC, datetime, timedelta

import pytest
from courses import tiny_course
from downloads import RULES

from autograder.errors import UserError
from autograder.gradebook.final_grade import decide_grade
from autograder.gradebook.late_table import read_policy
from autograder.gradebook.marks import CellMark, StudentMarks
from autograder.gradebook.receipt import Receipt

# 8 of 10: 5 automatic, 2 by hand, and 1 of extra credit.
CELLS = [CellMark("sums", "test", 8, 5), CellMark("sums", "why", 2, None, manual=2, extra=1)]
CANVAS_LATE = Receipt("Canvas", "1", late=True)


@pytest.fixture
def final_grade(tmp_path):
    def final_grade(receipt, rules=RULES, cells=CELLS, **marks):
        (tmp_path / "course.toml").write_text(rules)
        policy = read_policy(tiny_course(tmp_path), "tiny")
        own = StudentMarks("ann", email="ann@example.edu", cells=cells, **marks)
        return decide_grade("tiny", own, receipt, policy)

    return final_grade


def at(text, **more):
    return Receipt("Moodle", "1", time=datetime.fromisoformat(text), **more)


@pytest.mark.parametrize(
    ("time", "score"),
    [
        ("2026-10-05 23:59:59", 8),
        ("2026-10-06 00:14:59", 8),
        ("2026-10-06 00:15:00", 7.2),
        ("2026-10-06 23:59:59", 7.2),
        ("2026-10-07 00:00:00", 6.4),
        ("2026-12-01 00:00:00", 0),
        ("2026-10-06 05:00:00+02:00", 8),
    ],
)
def test_each_day_begun_costs_a_share_of_the_whole_mark(final_grade, time, score):
    found = final_grade(at(time))
    assert (found.score, found.penalty) == (score, pytest.approx(8 - score))


def test_the_student_is_told_how_late_and_what_it_cost(final_grade):
    assert final_grade(at("2026-10-07 09:00")).late_note == (
        "2 days late (handed in 7 Oct 2026, 09:00:00 EDT, due 5 Oct 2026, 23:59:59 EDT), "
        "which costs 20% of the mark. The mark of 8 is reduced by 1.6."
    )


@pytest.mark.parametrize(("time", "score"), [("2026-10-07 09:00", 6), ("2026-10-14 09:00", 0)])
def test_a_share_of_the_points_stops_at_zero(final_grade, time, score):
    assert final_grade(at(time), RULES + 'percent_of = "points"').score == score


def test_the_day_that_clocks_go_back_is_one_day(final_grade):
    rules = RULES.replace("10-05 23:59:59", "10-31")
    assert final_grade(at("2026-11-01 23:45"), rules).score == 7.2


@pytest.mark.parametrize(("hour", "score"), [(3, 8), (5, 7.2)])
def test_nbgraders_timestamp_is_in_utc(final_grade, hour, score):
    assert final_grade(None, timestamp=datetime(2026, 10, 6, hour, 0)).score == score


@pytest.mark.parametrize(
    ("line", "score"),
    [
        ("ann = 2", 8),
        ("Ann = 1", 7.2),
        ('"ann@example.edu" = 2026-10-07', 8),
        ('ann = "2026-10-07 08:00"', 7.2),
        ("bo = 5", 6.4),
    ],
)
def test_extensions(final_grade, line, score):
    assert (
        final_grade(at("2026-10-07 09:00"), f"{RULES}[late.tiny.extensions]\n{line}").score == score
    )


def test_an_extension_in_nbgrader_counts(final_grade):
    assert final_grade(at("2026-10-07 09:00"), extension=timedelta(days=2)).score == 8


def test_an_extension_in_moodle_is_asked_for(final_grade):
    found = final_grade(at("2026-10-07 09:00", extended=True))
    assert found.score is None and "[late.tiny.extensions]" in found.open_reason


def test_a_negative_extension_in_nbgrader_is_named(final_grade):
    with pytest.raises(UserError, match="gives ann an extension that ends before the due date"):
        final_grade(at("2026-10-05 09:00"), extension=timedelta(days=-2))


@pytest.mark.parametrize("rules", ["", RULES, RULES + "[late.tiny.extensions]\nann = 3"])
def test_only_late_is_never_guessed(final_grade, rules):
    found = final_grade(CANVAS_LATE, rules)
    assert found.score is None and "extensions.toml, under [late.tiny.decided]" in found.open_reason
    assert final_grade(Receipt("Canvas", "1", late=False), rules).score == 8


@pytest.mark.parametrize(("value", "score"), [("0", 8), ("3", 5.6), ("2026-10-06 08:00:00", 7.2)])
def test_the_instructor_decides(final_grade, value, score):
    rules = f"{RULES}[late.tiny.decided]\nann = {value}"
    assert (
        final_grade(CANVAS_LATE, rules).score
        == final_grade(at("2026-11-01 00:00"), rules).score
        == score
    )


def test_lateness_can_be_free(final_grade):
    assert final_grade(CANVAS_LATE, "[late.tiny]\npercent_per_day = 0").score == 8


def test_work_with_no_time_needs_a_decision(final_grade):
    assert "assume_on_time" in final_grade(None).open_reason


@pytest.mark.parametrize(("receipt", "score"), [(None, 8), (CANVAS_LATE, None)])
def test_assume_on_time_is_only_for_work_not_known_to_be_late(final_grade, receipt, score):
    assert final_grade(receipt, RULES + "assume_on_time = true").score == score


def test_work_with_no_time_is_final_if_there_are_no_rules(final_grade):
    assert final_grade(None, "").score == 8


def test_an_offset_in_the_due_date_does_not_date_the_lms_clock(final_grade):
    rules = "[late.tiny]\npercent_per_day = 10\ndue = 2026-10-05T23:59:59Z"
    assert "Add `timezone`" in final_grade(at("2026-10-05 23:00"), rules).open_reason


def test_unmarked_work_has_no_score(final_grade):
    found = final_grade(at("2026-10-07 09:00"), cells=[CELLS[0], CellMark("sums", "why", 2, None)])
    assert (found.score, found.open_reason) == (None, "Mark why in the formgrader.")


DUE, NEXT_DAY = datetime(2026, 10, 5), datetime(2026, 10, 6)
PENALIZED = {"timestamp": NEXT_DAY, "plugin_penalty": 3}


@pytest.mark.parametrize(
    ("receipt", "marks", "score"),
    [
        (None, PENALIZED, 5),
        (None, PENALIZED | {"extension": timedelta(days=1)}, 8),
        (Receipt("Moodle", "1", time=NEXT_DAY.replace(tzinfo=UTC)), PENALIZED, 5),
        (at("2026-10-03 23:00"), {}, 8),
    ],
    ids=["late", "extension", "late by the receipt", "early in every time zone"],
)
def test_nbgraders_own_rules_hold_without_a_table(final_grade, receipt, marks, score):
    assert final_grade(receipt, "", duedate=DUE, **marks).score == score


@pytest.mark.parametrize(
    ("time", "option"), [("2026-10-04 23:00", "--timezone"), ("2026-10-06 00:00Z", "--force")]
)
def test_without_a_table_an_unclear_time_names_the_option_to_use(final_grade, time, option):
    assert option in final_grade(at(time), "", duedate=DUE).open_reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("late.tiny", "late.tny", "names no assignment"),
        ("grace_minutes", "grace", "no setting is called grace"),
        ("= 15", "= -1", "grace_minutes cannot be -1"),
        ("= 10", '= "10%"', "percent_per_day cannot be"),
        ("= 10", "= nan", "percent_per_day cannot be"),
        ("percent_per_day = 10", "", "add percent_per_day"),
        ("America/New_York", "Eastern", "is not a time zone"),
        ('timezone = "America/New_York"', "", "due needs a time zone"),
        ("2026-10-05 23:59:59", '"05/10/2026"', "due cannot be 05/10/2026"),
        ("due = 2026-10-05 23:59:59", "", "add the due date"),
        ("= 10", "= 10\nextensions.a.lee = 2", "quotation marks"),
        ("= 10", "= 10\nextensions.ann = 2026-10-04", "extensions.ann is .*before the due date"),
        ("= 10", "= 10\nextensions.ann = 2026-10-05 12:00:00", "extensions.ann is .*before"),
        ("= 10", "= 10\nextensions.ann = -1", "extensions.ann cannot be -1"),
        ("= 10", "= 10\npercent_of = 'all'", 'percent_of cannot be .* Give "mark" or "points"'),
        ("= 10", "= 10\nassume_on_time = 1", "assume_on_time cannot be 1. Give true or false"),
        ("= 10", "= 10\nextensions = 2", "extensions cannot be 2. Give a table"),
        ('"America/New_York"', "5", "timezone cannot be 5. Give a name"),
        ("timezone", "time_zone", "no setting is called time_zone. Use .*timezone"),
        ("= 10", "= 10\ndecided.ann = true", "decided.ann cannot be"),
    ],
)
def test_a_bad_rule_is_named(final_grade, old, new, message):
    with pytest.raises(UserError, match=f"course.toml.*{message}"):
        final_grade(None, RULES.replace(old, new))
