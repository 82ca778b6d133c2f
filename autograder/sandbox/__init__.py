"""Run students' code in a sandboxed process, under limits."""
