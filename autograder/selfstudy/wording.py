"""Take a class's points out of a lesson's text, since nobody marks a self-learner."""

import re

from autograder.assignment.point_sections import HEADING, NUMBER, prose_lines

HEADING_POINTS = re.compile(rf" \({NUMBER} points?\)$")
WORTH = rf"It is worth \*\*{NUMBER} of the assignment's {NUMBER} points\*\*"
TOTALS = {
    rf"{WORTH}, and ": "It ",
    rf" ?{WORTH}\.": "",
    rf" ?\*\*Points:\*\* {NUMBER}.*?\.(?= |$)": "",
    rf"(?<=exercises), of {NUMBER} (\w+ )?points? (each|in all)": "",
}


def without_points(markdown: str) -> str:
    """Drops points from headings, from the sentences that give totals, and from exercise tables."""
    lines = markdown.split("\n")
    in_table = False
    for place, line in prose_lines(markdown):
        is_header = line.startswith("| Exercise |") and line.endswith("| Points |")
        in_table = is_header or (in_table and line.startswith("|"))
        if in_table:
            line = re.sub(r"[^|]*\|$", "", line)
        elif HEADING.match(line):
            line = HEADING_POINTS.sub("", line)
        for total, replacement in TOTALS.items():
            line = re.sub(total, replacement, line)
        lines[place] = line
    return "\n".join(lines)


def for_own_checking(model_answer: str) -> str:
    """Turns the marking guide into a checklist, and drops any paragraph "For the marker"."""
    answer, heading, guide = model_answer.partition("**Marking guide**")
    if not heading:
        return model_answer
    guide = re.sub(r"\n\n\*\*For the marker:\*\*.*(\n.+)*", "", guide)
    guide = re.sub(rf"(?m)^- {NUMBER} points?: ", "- ", guide)
    return f"{answer}**Check your own answer.** A full one has these parts:{guide}"
