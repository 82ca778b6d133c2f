"""Run students' code in a sandboxed process, under limits. The rules are in `rules.py`."""
