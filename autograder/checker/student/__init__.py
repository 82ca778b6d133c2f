"""What a student calls in a notebook: checks, hints, progress, restoring cells and handing in."""
