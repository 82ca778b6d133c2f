"""Tools for whoever writes the course: build, audit, sample classes, new course folders."""
