"""The grader of backprop-course. `docs/architecture.md` is the map."""
