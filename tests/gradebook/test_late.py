from datetime import UTC, datetime, timedelta

import pytest
from courses import tiny_course
from downloads import RULES

from autograder.errors import UserError
from autograder.gradebook.final_grade import standing
from autograder.gradebook.late_policy import read_policy
from autograder.gradebook.marks import CellMark, StudentMarks
from autograder.gradebook.receipt import Receipt

# 8 of 10: 5 automatic, 2 by hand, and 1 of extra credit.
CELLS = [CellMark("sums", "test", 8, 5), CellMark("sums", "why", 2, None, manual=2, extra=1)]
CANVAS_LATE = Receipt("Canvas", "1", late=True)


@pytest.fixture
def stand(tmp_path):
    def stand(receipt, rules=RULES, cells=CELLS, **marks):
        (tmp_path / "course.toml").write_text(rules)
        policy = read_policy(tiny_course(tmp_path), "tiny")
        own = StudentMarks("ann", email="ann@example.edu", cells=cells, **marks)
        return standing("tiny", own, receipt, policy)

    return stand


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
def test_each_day_begun_costs_a_share_of_the_whole_mark(stand, time, score):
    found = stand(at(time))
    assert (found.score, found.penalty) == (score, pytest.approx(8 - score))


def test_the_student_is_told_how_late_and_what_it_cost(stand):
    assert stand(at("2026-10-07 09:00")).late_note == (
        "2 days late (handed in 7 Oct 2026, 09:00:00 EDT, due 5 Oct 2026, 23:59:59 EDT), "
        "which costs 20% of the mark. That is 1.6 off 8."
    )


def test_a_share_of_the_points_stops_at_zero(stand):
    rules = RULES + 'percent_of = "points"'
    assert stand(at("2026-10-07 09:00"), rules).score == 6
    assert stand(at("2026-10-14 09:00"), rules).score == 0


def test_the_day_that_clocks_go_back_is_one_day(stand):
    rules = RULES.replace("10-05 23:59:59", "10-31")
    assert stand(at("2026-11-01 23:45"), rules).score == 7.2


def test_nbgraders_timestamp_is_in_utc(stand):
    assert stand(None, timestamp=datetime(2026, 10, 6, 3, 0)).score == 8
    assert stand(None, timestamp=datetime(2026, 10, 6, 5, 0)).score == 7.2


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
def test_extensions(stand, line, score):
    assert stand(at("2026-10-07 09:00"), f"{RULES}[late.tiny.extensions]\n{line}").score == score


def test_an_extension_in_nbgrader_counts_and_one_in_moodle_is_asked_for(stand):
    assert stand(at("2026-10-07 09:00"), extension=timedelta(days=2)).score == 8
    found = stand(at("2026-10-07 09:00", extended=True))
    assert found.score is None and "[late.tiny.extensions]" in found.open_reason


def test_a_negative_extension_in_nbgrader_is_named(stand):
    with pytest.raises(UserError, match="gives ann an extension that ends before the due date"):
        stand(at("2026-10-05 09:00"), extension=timedelta(days=-2))


@pytest.mark.parametrize("rules", ["", RULES, RULES + "[late.tiny.extensions]\nann = 3"])
def test_only_late_is_never_guessed(stand, rules):
    found = stand(CANVAS_LATE, rules)
    assert found.score is None and "course.toml" in found.open_reason
    assert stand(Receipt("Canvas", "1", late=False), rules).score == 8


@pytest.mark.parametrize(("value", "score"), [("0", 8), ("3", 5.6), ("2026-10-06 08:00:00", 7.2)])
def test_the_instructor_decides(stand, value, score):
    rules = f"{RULES}[late.tiny.decided]\nann = {value}"
    assert stand(CANVAS_LATE, rules).score == stand(at("2026-11-01 00:00"), rules).score == score


def test_lateness_can_be_free(stand):
    assert stand(CANVAS_LATE, "[late.tiny]\npercent_per_day = 0").score == 8


def test_work_with_no_time_waits_for_a_word(stand):
    assert "assume_on_time" in stand(None).open_reason
    assert stand(None, RULES + "assume_on_time = true").score == 8
    assert stand(CANVAS_LATE, RULES + "assume_on_time = true").score is None
    assert stand(None, "").score == 8


def test_an_offset_in_the_due_date_does_not_date_the_lms_clock(stand):
    rules = "[late.tiny]\npercent_per_day = 10\ndue = 2026-10-05T23:59:59Z"
    assert "Add `timezone`" in stand(at("2026-10-05 23:00"), rules).open_reason


def test_unmarked_work_has_no_score(stand):
    found = stand(at("2026-10-07 09:00"), cells=[CELLS[0], CellMark("sums", "why", 2, None)])
    assert (found.score, found.open_reason) == (None, "Mark why in the formgrader.")


def test_nbgraders_own_rules_hold_without_a_table(stand):
    due, time = datetime(2026, 10, 5), datetime(2026, 10, 6)
    own = {"duedate": due, "timestamp": time, "plugin_penalty": 3}
    assert stand(None, "", **own).score == 5
    assert stand(None, "", **own, extension=timedelta(days=1)).score == 8
    assert stand(Receipt("Moodle", "1", time=time.replace(tzinfo=UTC)), "", **own).score == 5
    assert "--timezone" in stand(at("2026-10-04 23:00"), "", duedate=due).open_reason
    assert "--force" in stand(at("2026-10-06 00:00Z"), "", duedate=due).open_reason
    assert stand(at("2026-10-03 23:00"), "", duedate=due).score == 8


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("late.tiny", "late.tny", "names no assignment"),
        ("grace_minutes", "grace", "no setting is called grace"),
        ("= 15", "= -1", "grace_minutes cannot be -1"),
        ("= 10", '= "10%"', "percent_per_day cannot be"),
        ("= 10", "= nan", "percent_per_day cannot be"),
        ("percent_per_day = 10", "", "add percent_per_day"),
        ("America/New_York", "Eastern", "is no time zone"),
        ('timezone = "America/New_York"', "", "due needs a time zone"),
        ("2026-10-05 23:59:59", '"05/10/2026"', "due cannot be 05/10/2026"),
        ("due = 2026-10-05 23:59:59", "", "add the due date"),
        ("= 10", "= 10\nextensions.a.lee = 2", "quotation marks"),
        ("= 10", "= 10\nextensions.ann = 2026-10-04", "extensions.ann is .*before the due date"),
        ("= 10", "= 10\nextensions.ann = 2026-10-05 12:00:00", "extensions.ann is .*before"),
        ("= 10", "= 10\nextensions.ann = -1", "extensions.ann cannot be -1"),
        ("= 10", "= 10\ndecided.ann = true", "decided.ann cannot be"),
    ],
)
def test_a_bad_rule_is_named(stand, old, new, message):
    with pytest.raises(UserError, match=f"course.toml.*{message}"):
        stand(None, RULES.replace(old, new))
