"""What `course.toml` accepts, and what its errors say."""

import math

import pytest

from autograder.course import Limits, Settings
from autograder.errors import UserError


def read(root, text):
    (root / "course.toml").write_text(text, "utf-8")
    return Settings.read(root, store=False)


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ('seed = "abc"', "seed", "abc"),
        ('\ufeffseed = "abc"', "seed", "abc"),
        ("seed = 123456789012345678901234567890", "seed", "123456789012345678901234567890"),
        ("seed = true", "seed", "True"),
        ("run_uncontained = true", "run_uncontained", True),
        ("[limits]", "limits", Limits()),
        ("limits = {seconds = 0.5, processes = 8}", "limits", Limits(seconds=0.5, processes=8)),
        ("limits.total_seconds = inf", "limits", Limits(total_seconds=math.inf)),
        ("limits.processes = true", "limits", Limits(processes=1)),
        ("[late.other]\nchecked = 'later'", "late", {"other": {"checked": "later"}}),
    ],
)
def test_what_the_first_release_accepted_is_accepted(tmp_path, text, name, value):
    assert getattr(read(tmp_path, text), name) == value


def test_readable_folders_are_relative_to_the_course(tmp_path):
    found = read(tmp_path, 'readable = ["data", 2027]').readable
    assert found == (str(tmp_path / "data"), str(tmp_path / "2027"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed =", "is not valid TOML.*Fix it"),
        ("sed = 1", "no setting is called sed. Use seed, run_uncontained, readable, limits, late"),
        ('"a `b`" = 1', "no setting is called a `b`. Use seed"),
        ("seed = 1.5", "seed cannot be 1.5. Give a secret text"),
        ("run_uncontained = 'yes'", "run_uncontained cannot be 'yes'. Give true or false"),
        ("readable = 'data'", "readable cannot be 'data'. Give a list"),
        ("limits = 5", "limits cannot be 5. Give a table"),
        ("late = 5", "late cannot be 5. Give tables"),
        ("limits.second = 5", "no setting is called limits.second. Use seconds, total_seconds"),
        ("limits.seconds = '5'", "limits.seconds cannot be '5'. Give a number above 0"),
        ("limits.seconds = 0", "limits.seconds cannot be 0. Give a number above 0"),
        ("limits.disk_mb = -0.5", "limits.disk_mb cannot be -0.5. Give a number above 0"),
        ("limits.seconds = nan", "limits.seconds cannot be nan"),
        ("limits.seconds = false", "limits.seconds cannot be False"),
    ],
)
def test_an_error_names_the_file_the_setting_and_the_next_step(tmp_path, text, message):
    with pytest.raises(UserError, match=f"course.toml.* {message}"):
        read(tmp_path, text)
