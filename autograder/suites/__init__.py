"""The suites of the assignments that come with the kit: course content, not engine."""
