"""Tools for whoever writes a course: build, audit, sample classes and new course folders."""
