"""Work out which mistake a failing function makes. `docs/marks.md` explains the layers."""
