"""Make nbgrader's commands and the formgrader's buttons use this kit's grader."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "backprop-course"

# No file that holds a solution or a hidden test is released, whatever its name.
c.GenerateAssignment.exporter_class = "autograder.authoring.nbgrader_release.Release"

# Repair each submission, run it in a sandbox, and check its results outside the sandbox.
# The exporter replaces both lists of preprocessors.
c.Autograde.exporter_class = "autograder.grading.nbgrader_exporters.Grader"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = []

# One page for each student, with no hidden test in it.
c.GenerateFeedback.exporter_class = "autograder.grading.nbgrader_exporters.Feedback"
c.GenerateFeedback.preprocessors = []

# A mark that is not final is exported as a blank, never as 0.
c.ExportApp.plugin_class = "autograder.grading.nbgrader_export.SafeCsvExport"
