"""Plain nbgrader, and the formgrader's buttons, on this kit's engine."""

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "backprop-course"

# No file that holds a solution or a hidden test is released, whatever its name.
c.GenerateAssignment.exporter_class = "autograder.authoring.nbgrader_release.Release"

# Repair, sandbox, and judge from outside. The exporter does the work of both lists.
c.Autograde.exporter_class = "autograder.grading.nbgrader_exporters.Grader"
c.Autograde.sanitize_preprocessors = []
c.Autograde.autograde_preprocessors = []

# One page for each student, with no hidden test in it.
c.GenerateFeedback.exporter_class = "autograder.grading.nbgrader_exporters.Feedback"
c.GenerateFeedback.preprocessors = []

# A mark that is still open is blank, never 0.
c.ExportApp.plugin_class = "autograder.grading.nbgrader_export.SafeCsvExport"
