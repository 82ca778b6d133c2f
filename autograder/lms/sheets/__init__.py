"""The CSV sheet that an LMS exports: `collect` reads its students, and `export` fills in marks."""
